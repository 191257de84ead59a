// Compares what is no tree with what it was meant to be.
#include <algorithm>
#include <set>

#include "support/votes.h"
#include "topology/miswiring.h"
#include "topology/shape.h"

namespace ibweave::topology {
namespace {

/// The pairs of switches that are neighbours along one axis.
std::vector<std::pair<Vertex, Vertex>> neighbours_along(const Grid& grid, std::size_t index) {
  const Axis& axis = grid.axes[index];
  std::vector<std::pair<Vertex, Vertex>> pairs;
  for (const auto& [point, v] : grid.at) {
    const std::size_t farthest = axis.kind == AxisKind::kClique ? axis.size - 1 : point[index] + 1;
    for (std::size_t place = point[index] + 1; place <= farthest; ++place) {
      GridPoint next = point;
      next[index] = axis.kind == AxisKind::kRing ? place % axis.size : place;
      if (const auto found = grid.at.find(next); found != grid.at.end()) pairs.emplace_back(v, found->second);
    }
  }
  return pairs;
}

/// Marks the cables between these neighbours as `expected`.
void compare_bundles(const SwitchGraph& graph, const std::vector<std::pair<Vertex, Vertex>>& pairs,
                     const PortConventions& conventions, IdVector<Channel, bool>& expected, Miswiring& wiring) {
  Votes<std::size_t> bundle;
  for (const auto& [a, b] : pairs) bundle.add(channels_between(graph, a, b).size());
  // Where the bundles of an axis vary, only the lack of a whole one is a fault.
  const bool even = bundle.agree(2, 3);
  for (const auto& [a, b] : pairs) {
    const std::vector<Channel> cables = channels_between(graph, a, b);
    const std::size_t due = std::max<std::size_t>(even ? bundle.winner() : cables.size(), 1);
    for (const Channel c : cables) expected[c] = expected[graph.reverse(c)] = true;
    for (std::size_t i = cables.size(); i < due; ++i) wiring.gaps.push_back({a, b});
    if (cables.size() <= due) continue;
    for (const Channel c : conventions.oddest_cables(a, b, cables.size() - due)) wiring.surplus.push_back(c);
  }
}

Miswiring compare_with_grid(const SwitchGraph& graph, const Grid& grid, const PortConventions& conventions) {
  Miswiring wiring;
  IdVector<Channel, bool> expected(graph.channels().size());
  for (std::size_t axis = 0; axis < grid.axes.size(); ++axis) {
    compare_bundles(graph, neighbours_along(grid, axis), conventions, expected, wiring);
  }
  IdVector<Vertex, bool> is_placed(graph.vertices().size());
  for (const auto& [point, v] : grid.at) is_placed[v] = true;
  for (const Channel c : graph.channels()) {
    if (!expected[c] && c < graph.reverse(c) && is_placed[graph.from(c)] && is_placed[graph.to(c)])
      wiring.surplus.push_back(c);
  }
  // A small regular graph may look like a badly cabled grid.
  Votes<std::size_t> degrees;
  for (const Vertex v : graph.vertices()) degrees.add(graph.out(v).size());
  const bool far_off = 16 * (wiring.surplus.size() + wiring.gaps.size()) > graph.channels().size();
  return degrees.agree(1, 1) && far_off ? Miswiring() : wiring;
}

}  // namespace

Miswiring compare_with_flat_network(const SwitchGraph& graph, const std::optional<Grid>& grid,
                                    const PortConventions& conventions) {
  if (grid) return compare_with_grid(graph, *grid, conventions);
  Miswiring wiring;
  const std::vector<Vertex> all = graph.vertices().to_vector();
  compare_degrees(
      graph, all, all, [](Channel /*c*/) { return true; }, conventions, wiring);
  if (wiring.gaps.empty()) return wiring;
  // A dragonfly with fewer groups than it could have leaves ports free in every one.
  const Parts group_of = find_dragonfly_groups(graph);
  if (group_of.empty()) return wiring;
  std::set<Vertex> whole_groups(group_of.begin(), group_of.end());
  for (const CableGap& gap : wiring.gaps) {
    if (gap.doubtful) whole_groups.erase(group_of[gap.near]);
  }
  if (whole_groups.empty()) std::erase_if(wiring.gaps, [](const CableGap& gap) { return gap.doubtful; });
  return wiring;
}

}  // namespace ibweave::topology
