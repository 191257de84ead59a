#include "engines/tree/tree_engine.h"

#include <algorithm>

#include <fmt/core.h>

#include "engines/tree/d_mod_k.h"
#include "engines/tree/up_down_search.h"
#include "engines/tuning.h"
#include "support/text.h"

namespace ibweave::engines {
namespace {

bool has_equal_leaves(const SwitchGraph& graph, const topology::Levels& levels, const TreeLayout& layout) {
  const auto leaves = static_cast<std::size_t>(std::ranges::count(levels.of, 0));
  const std::size_t fullest = graph.hosts(layout.runs.front().home).size();
  const auto is_full = [&](const TreeLayout::Run& run) { return graph.hosts(run.home).size() == fullest; };
  // Hosts that do not divide evenly among the uplinks leave something to balance.
  return layout.runs.size() == leaves && std::ranges::all_of(layout.runs, is_full) &&
         (fullest % graph.out(layout.runs.front().home).size() == 0 ||
          fullest < graph.out(layout.runs.front().home).size());
}

/// Whether the rule against loops, or the lack of a common ancestor, bends more than a few routes.
bool has_detours(const SwitchGraph& graph, const TreeLayout& layout, const AllowedHops& allowed) {
  std::size_t bent = 0;
  std::size_t all = 0;
  for (std::size_t column = 0; column < layout.host_switches;
       column += 1 + layout.host_switches / tuning::kHomesSampled) {
    const IdVector<Vertex, std::uint32_t> shortest = hops_from(graph, std::span(layout.switches).subspan(column, 1));
    for (const Vertex v : graph.vertices()) {
      const bool longer = allowed.hops(v)[column] > std::min<std::size_t>(shortest[v], 2 * (layout.stride.size() - 1));
      all += graph.hosts(v).size();
      bent += longer ? graph.hosts(v).size() : 0;
    }
  }
  return tuning::kRoutesPerDetour * bent > all;
}

}  // namespace

std::optional<TreeRouting> route_tree(const SwitchGraph& graph, const topology::Levels& levels, const Demand& demand,
                                      Effort effort, const Control& control, ForwardingTables& tables) {
  const bool evenly_wired = topology::is_evenly_wired(graph, levels);
  const TreeLayout layout = lay_out(graph, levels, demand, evenly_wired);
  const SwitchOrder order = order_switches(graph, levels);
  const AllowedHops allowed(graph, order, layout.switches);
  if (!allowed.complete()) return std::nullopt;

  const bool whole = write_d_mod_k(graph, levels, layout, allowed, tables) && evenly_wired;
  const bool detours = has_detours(graph, layout, allowed);
  TreeRouting result{{layout.hosts, order.tree, "closed form (D-mod-K), since the tree is whole"}};
  if (whole && !detours && demand.is_uniform() && has_equal_leaves(graph, levels, layout)) return result;

  DestinationTrees formula(graph, demand.destinations(0, 0));
  formula.copy_from(tables);
  Balancer balancer(graph, demand, std::move(formula));
  const Quality before = measure(graph, balancer);
  const SearchFactory make_search = up_down_searches(graph, levels, order, allowed);
  const std::size_t passes = balancer.settle(make_search, tuning::preset(effort).tree, control);
  const Quality after = measure(graph, balancer);
  result.has_hot_spot = balancer.loads().imbalance() > tuning::kHotSpot;
  const bool refined = !demand.is_uniform() || advantage(after, before) > (whole ? tuning::kWorthLosingShifts : 0);
  if (refined) {
    write_host_routes(graph, demand, std::move(balancer).take_trees(), make_search,
                      std::min(passes, tuning::kFurtherLidPasses), control, tables);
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
