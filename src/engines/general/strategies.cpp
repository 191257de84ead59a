#include "engines/general/strategies.h"

#include <algorithm>

#include <fmt/core.h>

#include "engines/general/dimension_order.h"
#include "engines/general/group_order.h"
#include "engines/tuning.h"
#include "topology/shape.h"

namespace ibweave::engines {
namespace {

/// The first hop has lane 0 to itself, so any first turn is safe. Later hops take a lane that depends on the way in,
/// which splits each channel's dependencies among several buffers.
deadlock::LanePlan scattered_lanes(const deadlock::Turns& turns, std::size_t lanes) {
  return deadlock::LanePlan::by_turn(turns, [&](Channel in, Channel /*out*/) {
    const SwitchGraph& graph = turns.graph();
    return Lane(1 + graph.offset(graph.reverse(in)) % (lanes - 1));
  });
}

constexpr std::string_view kByTraffic = "balanced routes over the turns that its traffic needs most";
constexpr std::string_view kFirstHop = ", with a lane for the first hop alone";

/// On a large dense graph lanes always win, so one lane is not tried. A dragonfly needs two, and no negotiation.
Strategy with_lanes_at_once(const deadlock::Turns& turns, std::size_t lanes) {
  const SwitchGraph& graph = turns.graph();
  const deadlock::EscapeTree tree = central_tree(graph);
  const topology::Parts groups = topology::find_dragonfly_groups(graph);
  if (groups.empty()) return {fmt::format("{}{}", kByTraffic, kFirstHop), scattered_lanes(turns, lanes), tree};
  return {fmt::format("balanced routes with global cables before local ones{}", kFirstHop), scattered_lanes(turns, 2),
          tree, group_order(graph, groups, tree, 2)};
}

}  // namespace

/// The centre is judged from a few far-flung switches.
deadlock::EscapeTree central_tree(const SwitchGraph& graph) {
  IdVector<Vertex, std::uint64_t> remoteness(graph.vertices().size());
  Vertex landmark(0);
  for (std::size_t i = 0; i < tuning::kLandmarks; ++i) {
    const IdVector<Vertex, std::uint32_t> hops = hops_from(graph, std::span(&landmark, 1));
    for (const Vertex v : graph.vertices()) remoteness[v] += std::uint64_t{hops[v]} * hops[v];
    landmark = Vertex(static_cast<std::size_t>(std::ranges::max_element(remoteness) - remoteness.begin()));
  }
  const Vertex centre(static_cast<std::size_t>(std::ranges::min_element(remoteness) - remoteness.begin()));
  return deadlock::EscapeTree::from_root(graph, centre);
}

std::vector<StrategyMaker> strategies_for(const deadlock::Turns& turns, const topology::Grid* grid,
                                          const LaneBudget& budget, Thrift thrift) {
  const SwitchGraph& graph = turns.graph();
  const bool has_rings =
      grid != nullptr && std::ranges::count(grid->axes, topology::AxisKind::kRing, &topology::Axis::kind) > 0;
  const auto on_grid = [&graph, grid, has_rings](deadlock::LanePlan plan, bool negotiable, std::string_view how) {
    deadlock::BufferOrder start = dimension_order(graph, *grid, plan);
    return Strategy{fmt::format("dimension order{}", how),
                    std::move(plan),
                    comb_tree(graph, *grid),
                    std::move(start),
                    !has_rings,
                    negotiable};
  };
  const auto anywhere = [&graph](deadlock::LanePlan plan, std::string_view how) {
    return Strategy{fmt::format("{}{}", kByTraffic, how), std::move(plan), central_tree(graph)};
  };

  if (thrift == Thrift::kOn && budget.lanes > 1)
    return {[&turns, budget] { return with_lanes_at_once(turns, budget.lanes); }};

  std::vector<StrategyMaker> makers;
  const auto add = [&](bool applies, StrategyMaker maker) {
    if (applies) makers.push_back(std::move(maker));
  };
  const auto is_long_ring = [](const topology::Axis& axis) {
    return axis.kind == topology::AxisKind::kRing && axis.size >= tuning::kLongRing;
  };
  add(grid != nullptr && !std::ranges::all_of(grid->axes, is_long_ring), [=] { return on_grid({}, !has_rings, ""); });
  add(true, [=] { return anywhere({}, ""); });
  if (budget.lanes < 2) return makers;
  add(has_rings, [=, &turns] {
    return on_grid(straight_on_lanes(turns, *grid), true, ", with a second lane for going straight on");
  });
  add(has_rings && budget.path_sls, [=, &turns, &graph] {
    Strategy strategy =
        on_grid(dateline_lanes(graph, *grid), false, ", with a second lane for paths that cross a ring's dateline");
    strategy.detours = turns_round_gaps(turns, *grid);
    strategy.escape = comb_tree(graph, *grid, switch_before_gap(graph, *grid));
    return strategy;
  });
  add(grid != nullptr && !has_rings, [=, &turns] { return on_grid(scattered_lanes(turns, 2), true, kFirstHop); });
  for (std::size_t lanes = 2; grid == nullptr && lanes < 2 * budget.lanes; lanes *= 2) {
    add(true, [=, &turns, most = budget.lanes] {
      return anywhere(scattered_lanes(turns, std::min(lanes, most)), kFirstHop);
    });
  }
  return makers;
}

}  // namespace ibweave::engines
