// Compares a mesh, torus or HyperX with the whole grid.
#include "survey/lint/grid_plan.h"

#include <algorithm>
#include <set>

#include "support/disjoint_sets.h"
#include "support/votes.h"
#include "survey/lint/miswiring.h"
#include "topology/shape.h"

namespace ibweave {
namespace {

/// A clique has no order, but the switches that the other axes join share a place on it.
IdVector<Vertex, std::size_t> places_on_clique(const SwitchGraph& graph, const Grid& grid, std::size_t axis) {
  DisjointSets<Vertex> slices(graph.vertices().size());
  for (const Channel c : graph.channels()) {
    if (grid.axis_of[c] != axis && grid.axis_of[c] != Grid::kOffAxis) slices.unite(graph.from(c), graph.to(c));
  }
  std::map<Vertex, std::size_t> numbers;
  IdVector<Vertex, std::size_t> places;
  for (const Vertex v : graph.vertices()) places.add(numbers.try_emplace(slices.find(v), numbers.size()).first->second);
  return places;
}

/// A switch whose cables are in no square, as at a mesh's damaged corner, belongs in a hole next to a neighbour.
bool fill_hole(const SwitchGraph& graph, const Grid& grid, Vertex v, IdVector<Vertex, GridPoint>& points,
               std::map<GridPoint, Vertex>& at) {
  Votes<GridPoint> holes;
  for (const Channel c : graph.out(v)) {
    const GridPoint& beside = points[graph.to(c)];
    for (std::size_t axis = 0; axis < beside.size(); ++axis) {
      for (const std::size_t place : {beside[axis] - 1, beside[axis] + 1}) {
        GridPoint point = beside;
        point[axis] = place;
        if (place < grid.axes[axis].size && !at.contains(point)) holes.add(point);
      }
    }
  }
  if (holes.total() > 0) at[points[v] = holes.winner()] = v;
  return holes.total() > 0;
}

/// The pairs of switches that are neighbours along one axis.
std::vector<std::pair<Vertex, Vertex>> neighbours_along(const std::map<GridPoint, Vertex>& at, const Grid& grid,
                                                        std::size_t index) {
  const Axis& axis = grid.axes[index];
  std::vector<std::pair<Vertex, Vertex>> pairs;
  for (const auto& [point, v] : at) {
    const std::size_t farthest = axis.kind == AxisKind::kClique ? axis.size - 1 : point[index] + 1;
    for (std::size_t place = point[index] + 1; place <= farthest; ++place) {
      GridPoint next = point;
      next[index] = axis.kind == AxisKind::kRing ? place % axis.size : place;
      if (const auto found = at.find(next); found != at.end()) pairs.emplace_back(v, found->second);
    }
  }
  return pairs;
}

/// Marks the cables between these neighbours as `expected`.
void compare_bundles(const SwitchGraph& graph, const std::vector<std::pair<Vertex, Vertex>>& pairs,
                     const PortHabits& habits, IdVector<Channel, bool>& expected, Miswiring& wiring) {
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
    for (const Channel c : habits.oddest_cables(a, b, cables.size() - due)) wiring.surplus.push_back(c);
  }
}

std::optional<Miswiring> compare_with_grid(const SwitchGraph& graph, const Grid& grid, const PortHabits& habits) {
  const std::map<GridPoint, Vertex> at = place_switches(graph, grid);
  if (at.empty()) return std::nullopt;
  Miswiring wiring;
  IdVector<Channel, bool> expected(graph.channels().size());
  for (std::size_t axis = 0; axis < grid.axes.size(); ++axis) {
    compare_bundles(graph, neighbours_along(at, grid, axis), habits, expected, wiring);
  }
  for (const Channel c : graph.channels()) {
    if (!expected[c] && c < graph.reverse(c)) wiring.surplus.push_back(c);
  }
  // A small regular graph may look like a badly cabled grid.
  Votes<std::size_t> degrees;
  for (const Vertex v : graph.vertices()) degrees.add(graph.out(v).size());
  const bool far_off = 16 * (wiring.surplus.size() + wiring.gaps.size()) > graph.channels().size();
  return degrees.agree(1, 1) && far_off ? Miswiring() : wiring;
}

}  // namespace

std::map<GridPoint, Vertex> place_switches(const SwitchGraph& graph, const Grid& grid) {
  IdVector<Vertex, GridPoint> points(graph.vertices().size());
  for (std::size_t i = 0; i < grid.axes.size(); ++i) {
    const Axis& axis = grid.axes[i];
    const auto places = axis.kind == AxisKind::kClique ? places_on_clique(graph, grid, i) : axis.position;
    if (std::ranges::max(places) >= axis.size) return {};
    for (const Vertex v : graph.vertices()) points[v].push_back(places[v]);
  }
  std::map<GridPoint, Vertex> at;
  std::vector<Vertex> loose;
  for (const Vertex v : graph.vertices()) {
    bool on_an_axis = false;
    for (const Channel c : graph.out(v)) on_an_axis |= grid.axis_of[c] != Grid::kOffAxis;
    if (!on_an_axis) points[loose.emplace_back(v)].clear();
    if (on_an_axis && !at.try_emplace(points[v], v).second) return {};
  }
  while (!loose.empty()) {
    if (std::erase_if(loose, [&](Vertex v) { return fill_hole(graph, grid, v, points, at); }) == 0) return {};
  }
  return at;
}

Miswiring compare_with_flat_network(const SwitchGraph& graph, const PortHabits& habits) {
  if (const std::optional<Grid> grid = find_grid(graph)) {
    if (std::optional<Miswiring> wiring = compare_with_grid(graph, *grid, habits)) return std::move(*wiring);
  }
  Miswiring wiring;
  const std::vector<Vertex> all = graph.vertices().to_vector();
  compare_degrees(
      graph, all, all, [](Channel /*c*/) { return true; }, habits, wiring);
  // A dragonfly with fewer groups than it could have leaves ports free in every one.
  const IdVector<Vertex, Vertex> group_of =
      wiring.gaps.empty() ? IdVector<Vertex, Vertex>() : find_dragonfly_groups(graph);
  std::set<Vertex> whole_groups(group_of.begin(), group_of.end());
  for (const CableGap& gap : wiring.gaps) {
    if (gap.doubtful && !group_of.empty()) whole_groups.erase(group_of[gap.near]);
  }
  if (!group_of.empty() && whole_groups.empty())
    std::erase_if(wiring.gaps, [](const CableGap& gap) { return gap.doubtful; });
  return wiring;
}

}  // namespace ibweave
