#include "engines/auto/rivals.h"

#include <algorithm>
#include <vector>

#include "engines/registry.h"
#include "engines/search/quality.h"
#include "tables/changes.h"

namespace ibweave::engines {
namespace {

/// A repair makes anyone's tables safe, and changes no route between hosts that is so already.
std::vector<Rival> route_rivals(const Fabric& fabric, const AutoOptions& options, const Control& control) {
  AutoOptions fast = options;
  fast.effort = Effort::kFast;
  std::vector<Rival> rivals;
  rivals.push_back({"--effort fast", route_auto(fabric, fast, control).routing});
  fast.lanes = 1;
  const RepairOptions least{.max_changes = 0, .lane_limit = 1, .with_escape_tree = true};
  const ClassicOptions classic{.lanes = 1};
  for (const Engine& engine : all_engines()) {
    if (engine == auto_engine()) continue;
    const EngineResult result = engine.route(fabric, {fast, least, classic, {}, nullptr, control});
    const auto* const solution = std::get_if<Solution>(&result);
    if (solution == nullptr) continue;
    Routing safe = repair(fabric, solution->routing, fast, least, control).routing;
    const bool is_intact = count_changed_entries(fabric, solution->routing.tables, safe.tables) == 0;
    rivals.push_back({engine.name, std::move(safe), is_intact});
  }
  return rivals;
}

/// Here the busiest link counts even where the hosts' own cables are busier.
Quality quality_of(const SwitchGraph& graph, const Demand& demand, const ForwardingTables& tables) {
  DestinationTrees trees(graph, demand.destinations(0, 0));
  trees.copy_from(tables);
  const Balancer balancer(graph, demand, std::move(trees));
  Quality quality{measure(graph, balancer).bandwidth, 1};
  for (const Channel c : graph.channels())
    quality.busiest =
        std::max(quality.busiest, static_cast<double>(balancer.loads()[c]) * double{balancer.loads().slowness(c)});
  return quality;
}

}  // namespace

std::optional<Rival> find_better_rival(const SwitchGraph& graph, const Routing& own, const AutoOptions& options,
                                       const Control& control) {
  const Demand demand(graph, {}, {});
  std::vector<Rival> rivals = route_rivals(graph.fabric(), options, control);
  std::vector<Quality> qualities{quality_of(graph, demand, own.tables)};
  for (const Rival& rival : rivals) qualities.push_back(quality_of(graph, demand, rival.routing.tables));
  // Users could have had the intact ones, so those set the mark.
  std::vector<Quality> theirs;
  for (std::size_t i = 0; i < rivals.size(); ++i) {
    if (rivals[i].is_intact) theirs.push_back(qualities[i + 1]);
  }
  const double widest = std::ranges::max(theirs, {}, &Quality::bandwidth).bandwidth;
  const double evenest = std::ranges::min(theirs, {}, &Quality::busiest).busiest;
  const auto shortfall = [&](const Quality& quality) {
    return std::max({1.0, (1 - quality.bandwidth / widest) / tuning::kSlightLossOfBandwidth,
                     (quality.busiest / evenest - 1) / tuning::kSlightlyBusier});
  };
  const auto best = static_cast<std::size_t>(std::ranges::min_element(qualities, {}, shortfall) - qualities.begin());
  return best == 0 ? std::nullopt : std::optional(std::move(rivals[best - 1]));
}

}  // namespace ibweave::engines
