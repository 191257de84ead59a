#include "engines/tree/tree_engine.h"

#include <algorithm>

#include <fmt/core.h>

#include "engines/tree/closed_form.h"
#include "engines/tree/shortest_grower.h"
#include "support/text.h"

namespace ibweave::engines {
namespace {

/// Refined routes give up the freedom from contention of shifts, so on a whole tree they must gain this much.
constexpr double kWorthLosingShifts = 0.01;
constexpr double kTreeSettled = 0.002;
/// A switch above the destination must send down, even if that is one cable for a whole pod. Damage alone stays below
/// this.
constexpr double kHotSpot = 1.6;

bool has_equal_leaves(const SwitchGraph& graph, const topology::Levels& levels, const TreeLayout& layout) {
  const auto leaves = static_cast<std::size_t>(std::ranges::count(levels.of, 0));
  const std::size_t fullest = graph.hosts(layout.runs.front().home).size();
  const auto is_full = [&](const TreeLayout::Run& run) { return graph.hosts(run.home).size() == fullest; };
  // Hosts that do not divide evenly among the uplinks leave something to balance.
  return layout.runs.size() == leaves && std::ranges::all_of(layout.runs, is_full) &&
         (fullest % graph.out(layout.runs.front().home).size() == 0 ||
          fullest < graph.out(layout.runs.front().home).size());
}

/// Whether the rule against loops, or the lack of a common ancestor, bends more than one route in a hundred.
bool has_detours(const SwitchGraph& graph, const TreeLayout& layout, const AllowedHops& allowed) {
  constexpr std::size_t kHomesSampled = 16;
  std::size_t bent = 0;
  std::size_t all = 0;
  for (std::size_t column = 0; column < layout.host_switches; column += 1 + layout.host_switches / kHomesSampled) {
    const IdVector<Vertex, std::uint32_t> shortest = hops_from(graph, std::span(layout.switches).subspan(column, 1));
    for (const Vertex v : graph.vertices()) {
      const bool longer = allowed.hops(v)[column] > std::min<std::size_t>(shortest[v], 2 * (layout.stride.size() - 1));
      all += graph.hosts(v).size();
      bent += longer ? graph.hosts(v).size() : 0;
    }
  }
  return 100 * bent > all;
}

std::size_t most_passes(const SwitchGraph& graph, Effort effort) {
  constexpr std::size_t kBudget = 1'500'000'000;  // in hosts x channels
  return scale_passes(effort, std::clamp<std::size_t>(kBudget / (graph.host_count() * graph.channels().size()), 2, 12));
}

}  // namespace

std::optional<TreeRouting> route_tree(const SwitchGraph& graph, const topology::Levels& levels, const Demand& demand,
                                      Effort effort, const Control& control, ForwardingTables& tables) {
  const bool evenly_wired = topology::is_evenly_wired(graph, levels);
  const TreeLayout layout = lay_out(graph, levels, demand, evenly_wired);
  const SwitchOrder order = order_switches(graph, levels);
  const AllowedHops allowed(graph, order, layout.switches);
  if (!allowed.complete()) return std::nullopt;

  const bool whole = write_closed_form(graph, levels, layout, allowed, tables) && evenly_wired;
  const bool detours = has_detours(graph, layout, allowed);
  TreeRouting result{{layout.hosts, order.tree, "closed form (D-mod-K), since the tree is whole"}};
  if (whole && !detours && demand.is_uniform() && has_equal_leaves(graph, levels, layout)) return result;

  RouteTrees formula(graph, demand.destinations(0, 0));
  formula.copy_from(tables);
  Balancer balancer(graph, demand, std::move(formula));
  const Quality before = measure(graph, balancer);
  const GrowerFactory make_grower = [&] { return std::make_unique<ShortestGrower>(graph, levels, order, allowed); };
  std::size_t passes = 0;
  for (; passes < most_passes(graph, effort) && balancer.movement() > kTreeSettled; ++passes) {
    balancer.pass(make_grower, {.respect_limits = true}, control);
  }
  const Quality after = measure(graph, balancer);
  result.has_hot_spot = balancer.loads().imbalance() > kHotSpot;
  const bool refined = !demand.is_uniform() || advantage(after, before) > (whole ? kWorthLosingShifts : 0);
  if (refined) {
    write_host_routes(graph, demand, std::move(balancer).take_trees(), make_grower, std::min<std::size_t>(passes, 3),
                      control, tables);
    result.method =
        fmt::format("closed form (D-mod-K), then {} of rerouting by load, since {}", counted(passes, "pass"),
                    whole ? "the hosts or their traffic are uneven" : "the tree is not whole");
  } else {
    result.method = "closed form (D-mod-K), which rerouting by load did not improve";
  }
  if (detours || result.has_hot_spot) result.to_beat = refined ? after : before;
  return result;
}

}  // namespace ibweave::engines
