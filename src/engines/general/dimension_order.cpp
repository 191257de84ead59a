#include "engines/general/dimension_order.h"

#include <algorithm>
#include <span>
#include <tuple>

namespace ibweave::engines {
namespace {

bool wraps(const SwitchGraph& graph, const topology::Axis& axis, Channel c) {
  if (axis.kind != topology::AxisKind::kRing) return false;
  const auto [low, high] = std::minmax(axis.position[graph.from(c)], axis.position[graph.to(c)]);
  return low == 0 && high + 1 == axis.size;
}

bool goes_forward(const SwitchGraph& graph, const topology::Axis& axis, Channel c) {
  return (axis.position[graph.to(c)] > axis.position[graph.from(c)]) != wraps(graph, axis, c);
}

bool leads_forward(const SwitchGraph& graph, const topology::Grid& grid, Channel c, std::size_t axis) {
  return grid.axis_of[c] == axis && grid.axes[axis].kind == topology::AxisKind::kRing &&
         goes_forward(graph, grid.axes[axis], c);
}

bool goes_on(const SwitchGraph& graph, const topology::Grid& grid, Vertex v, std::size_t axis) {
  for (const Channel c : graph.out(v)) {
    if (leads_forward(graph, grid, c, axis)) return true;
  }
  return false;
}

/// How many channels come before this one in its direction. A whole ring is counted from its cut.
std::size_t place_on_axis(const SwitchGraph& graph, const topology::Grid& grid, Channel c, Lane lane, bool datelines) {
  const topology::Axis& axis = grid.axes[grid.axis_of[c]];
  if (axis.kind == topology::AxisKind::kClique) return 0;
  const bool forward = goes_forward(graph, axis, c);
  Vertex start = graph.from(c);
  for (std::size_t place = 0; place < axis.size; ++place) {
    const Vertex here = start;
    for (const Channel back : graph.out(here)) {
      if (grid.axis_of[back] == grid.axis_of[c] && goes_forward(graph, axis, back) != forward) start = graph.to(back);
    }
    if (start == here) return place;
  }
  if (datelines && lane == Lane(0) && wraps(graph, axis, c)) return 0;  // no turn along the ring leads on or off it
  const std::size_t from = axis.position[graph.from(c)];
  const std::size_t cut = lane == Lane(0) ? 0 : axis.size / 2;
  const auto [first, last] = forward ? std::pair(cut, from) : std::pair(from, cut);
  return last >= first ? last - first : axis.size + last - first;
}

}  // namespace

deadlock::BufferOrder dimension_order(const SwitchGraph& graph, const topology::Grid& grid,
                                      const deadlock::LanePlan& plan) {
  const std::size_t longest = grid.axes.front().size + 1;
  IdVector<deadlock::Buffer, deadlock::BufferOrder::Rank> ranks;
  for (const Channel c : graph.channels()) {
    const std::size_t axis = std::min(grid.axis_of[c], grid.axes.size());
    for (const Lane lane : IdRange<Lane>(0, plan.lanes())) {
      const std::size_t place = axis < grid.axes.size() ? place_on_axis(graph, grid, c, lane, plan.uses_sls()) : 0;
      ranks.add((axis * plan.lanes() + lane.index()) * longest + place);
    }
  }
  return deadlock::BufferOrder(std::move(ranks));
}

/// All cables of the first axis but those that close rings, then those of the second at position 0 of the first, and so
/// on. Where one is missing, the ring's other way stands in, or else the nearest parallel cable.
deadlock::EscapeTree comb_tree(const SwitchGraph& graph, const topology::Grid& grid, Vertex start) {
  const auto reluctance = [&](Channel c) {
    const std::size_t axis = std::min(grid.axis_of[c], grid.axes.size());
    std::size_t off_trunk = 0;
    for (const topology::Axis& earlier : std::span(grid.axes).first(axis)) {
      if (earlier.position.empty()) continue;
      const std::size_t trunk = start.valid() ? earlier.position[start] : 0;
      off_trunk += std::max(earlier.position[graph.from(c)], trunk) - std::min(earlier.position[graph.from(c)], trunk);
    }
    return std::tuple(axis, off_trunk, axis < grid.axes.size() && wraps(graph, grid.axes[axis], c));
  };
  std::vector<Channel> channels = graph.channels().to_vector();
  std::ranges::stable_sort(channels, {}, reluctance);
  return deadlock::EscapeTree::greedy(graph, channels);
}

Vertex switch_before_gap(const SwitchGraph& graph, const topology::Grid& grid) {
  for (const Vertex v : graph.vertices()) {
    if (grid.axes.front().kind == topology::AxisKind::kRing && !goes_on(graph, grid, v, 0)) return v;
  }
  return {};
}

deadlock::LanePlan straight_on_lanes(const deadlock::Turns& turns, const topology::Grid& grid) {
  return deadlock::LanePlan::by_turn(
      turns, [&](Channel in, Channel out) { return Lane(grid.axis_of[in] == grid.axis_of[out] ? 1 : 0); });
}

deadlock::LanePlan dateline_lanes(const SwitchGraph& graph, const topology::Grid& grid) {
  std::vector<std::size_t> rings;
  for (std::size_t i = 0; i < grid.axes.size() && rings.size() < 4; ++i) {
    if (grid.axes[i].kind == topology::AxisKind::kRing) rings.push_back(i);
  }
  const auto sl_of = [&](Vertex a, Vertex b) {
    std::size_t sl = 0;
    for (std::size_t bit = 0; bit < rings.size(); ++bit) {
      const topology::Axis& ring = grid.axes[rings[bit]];
      const auto [low, high] = std::minmax(ring.position[a], ring.position[b]);
      const std::size_t tie_break = ring.size % 2 == 0 ? low % 2 : 0;  // opposite pairs take turns to cross
      if (2 * (high - low) + tie_break > ring.size) sl |= std::size_t{1} << bit;
    }
    return Sl(sl);
  };
  return deadlock::LanePlan::by_sl(graph, sl_of, [&](Channel c, Sl sl) {
    const auto bit = static_cast<std::size_t>(std::ranges::find(rings, grid.axis_of[c]) - rings.begin());
    return Lane(sl.index() >> bit & 1);
  });
}

std::vector<deadlock::Turn> turns_round_gaps(const deadlock::Turns& turns, const topology::Grid& grid) {
  const SwitchGraph& graph = turns.graph();
  std::vector<deadlock::Turn> detours;
  turns.for_each([&](deadlock::Turn turn, Channel in, Channel out) {
    const std::size_t axis = grid.axis_of[out];
    if (axis < grid.axis_of[in] && leads_forward(graph, grid, out, axis) && !goes_on(graph, grid, graph.from(in), axis))
      detours.push_back(turn);
  });
  return detours;
}

}  // namespace ibweave::engines
