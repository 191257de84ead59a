#include "topology/grid.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "support/assert.h"
#include "support/votes.h"
#include "topology/grid/grid_steps.h"
#include "topology/neighbours.h"

namespace ibweave::topology {
namespace {

using Steps = IdVector<Channel, int>;  // how far each channel moves along its line or ring; 0 if that is not known

/// The largest set of aligned channels is "forward". False if it holds both directions of a cable.
bool find_steps(const SwitchGraph& graph, GridDirections& directions, std::size_t axis, Steps& steps) {
  Votes<Channel> sets;
  for (const Channel c : graph.channels()) {
    if (directions.axis_of[c] == axis) sets.add(directions.aligned.find(c));
  }
  const Channel forward =
      std::ranges::max_element(sets.counts(), {}, [](const auto& set) { return set.second; })->first;
  for (const Channel c : graph.channels()) {
    if (directions.aligned.find(c) != forward) continue;
    steps[c] = 1;
    steps[graph.reverse(c)] = -1;
  }
  return directions.aligned.find(graph.reverse(forward)) != forward;
}

/// Places the largest part of the graph that channels of known direction hold together.
class Sketcher {
 public:
  Sketcher(const SwitchGraph& graph, const GridDirections& directions, const Steps& steps)
      : graph_(graph), directions_(directions), steps_(steps), periods_(directions.has_triangles.size()) {}

  GridSketch sketch() && {
    add_up_steps();
    for (std::size_t i = 0; i < periods_.size(); ++i) {
      sketch_.axes.push_back(directions_.has_triangles[i] ? measure_clique(i) : measure_line_or_ring(i));
    }
    return std::move(sketch_);
  }

 private:
  [[nodiscard]] bool is_known(Channel c) const {
    const std::size_t axis = directions_.axis_of[c];
    return axis != Grid::kOffAxis && (directions_.has_triangles[axis] || steps_[c] != 0);
  }

  /// A walk that comes back to a switch at another place has gone round a ring.
  void add_up_steps() {
    Votes<Vertex> members;
    for (const Vertex part : parts_where(graph_, [&](Channel c) { return is_known(c); })) members.add(part);
    IdVector<Vertex, Coordinates>& points = sketch_.points;
    points.assign(graph_.vertices().size(), {});
    points[members.winner()].resize(periods_.size());
    const auto step_from = [&](Vertex v, auto reach) {
      for (const Channel c : graph_.out(v)) {
        if (!is_known(c)) continue;
        Coordinates there = points[v];
        there[directions_.axis_of[c]] += steps_[c];
        Coordinates& known = points[graph_.to(c)];
        if (reach(graph_.to(c))) known = there;
        for (std::size_t i = 0; i < there.size(); ++i) periods_[i] = std::gcd(periods_[i], there[i] - known[i]);
      }
    };
    placed_ = breadth_first(points.size(), std::span(&members.winner(), 1), step_from).order;
  }

  Axis measure_line_or_ring(std::size_t index) {
    const auto place = [&](Vertex v) -> int& { return sketch_.points[v][index]; };
    const auto [low, high] = std::ranges::minmax(placed_, {}, place);
    const int first = place(low);
    const int size = periods_[index] > 0 ? periods_[index] : place(high) - first + 1;
    for (const Vertex v : placed_) place(v) = (place(v) - first) % size;
    return {periods_[index] > 0 ? AxisKind::kRing : AxisKind::kLine, static_cast<std::size_t>(size)};
  }

  /// A clique has no order, but the switches that the other axes join share a place on it. Damage can cut a few of them
  /// off from their fellows, and those get no point here.
  Axis measure_clique(std::size_t index) {
    const Parts cliques = parts_where(graph_, [&](Channel c) { return directions_.axis_of[c] == index; });
    const Parts slices = parts_where(graph_, [&](Channel c) { return is_known(c) && directions_.axis_of[c] != index; });
    Votes<Vertex> in_clique;
    Votes<Vertex> in_slice;
    for (const Vertex v : placed_) {
      in_clique.add(cliques[v]);
      in_slice.add(slices[v]);
    }
    std::vector<std::pair<Vertex, std::size_t>> largest(in_slice.counts().begin(), in_slice.counts().end());
    std::ranges::stable_sort(largest, std::greater(), &std::pair<Vertex, std::size_t>::second);
    const std::size_t size = in_clique.count(in_clique.winner());
    IdVector<Vertex, int> place(graph_.vertices().size(), -1);
    for (std::size_t i = 0; i < std::min(size, largest.size()); ++i) place[largest[i].first] = static_cast<int>(i);
    for (const Vertex v : placed_) {
      if ((sketch_.points[v][index] = place[slices[v]]) < 0) sketch_.points[v].clear();
    }
    std::erase_if(placed_, [&](Vertex v) { return sketch_.points[v].empty(); });
    return {AxisKind::kClique, size};
  }

  const SwitchGraph& graph_;
  const GridDirections& directions_;
  const Steps& steps_;
  std::vector<int> periods_;
  std::vector<Vertex> placed_;
  GridSketch sketch_;
};

/// The longest first.
GridSketch with_sorted_axes(GridSketch sketch) {
  std::vector<std::size_t> order(sketch.axes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return sketch.axes[i].size; });
  std::ranges::stable_sort(sketch.axes, std::greater(), &Axis::size);
  for (Coordinates& point : sketch.points) {
    const Coordinates unsorted = point;
    for (std::size_t i = 0; i < point.size(); ++i) point[i] = unsorted[order[i]];
  }
  return sketch;
}

/// A switch without a point takes the positions of a neighbour.
Grid grid_of(const SwitchGraph& graph, GridSketch sketch) {
  Grid grid{.axes = sketch.axes};
  for (const Channel c : graph.channels()) {
    grid.axis_of.add(axis_between(grid.axes, sketch.points[graph.from(c)], sketch.points[graph.to(c)]));
  }
  std::vector<Vertex> placed = graph.vertices().to_vector();
  std::erase_if(placed, [&](Vertex v) { return sketch.points[v].empty(); });
  for (const Vertex v : placed) grid.at.emplace(GridPoint(sketch.points[v].begin(), sketch.points[v].end()), v);
  breadth_first<Vertex>(graph.vertices().size(), placed, [&](Vertex v, auto reach) {
    for (const Channel c : graph.out(v)) {
      if (reach(graph.to(c))) sketch.points[graph.to(c)] = sketch.points[v];
    }
  });
  for (std::size_t i = 0; i < grid.axes.size(); ++i) {
    if (grid.axes[i].kind == AxisKind::kClique) continue;
    for (const Coordinates& point : sketch.points) grid.axes[i].position.add(static_cast<std::size_t>(point[i]));
  }
  return grid;
}

/// Whether the graph has most of the switches and cables that these axes call for, and little else.
bool is_mostly_whole(const SwitchGraph& graph, const Grid& grid) {
  const auto [switches, cables] = size_when_whole(grid.axes);
  const auto strays = static_cast<std::size_t>(std::ranges::count(grid.axis_of, Grid::kOffAxis));
  double distinct = 0;
  for (const auto& own : neighbours_where(graph, [&](Channel c) { return grid.axis_of[c] != Grid::kOffAxis; }))
    distinct += static_cast<double>(own.size());
  const auto found = static_cast<double>(graph.vertices().size());
  return found >= 0.8 * switches && found <= 1.1 * switches && distinct >= 0.7 * 2 * cables &&
         10 * strays <= graph.channels().size();
}

}  // namespace

std::optional<Grid> find_grid(const SwitchGraph& graph) {
  IBWEAVE_ASSERT(is_connected(graph));
  if (graph.channels().empty()) return std::nullopt;
  std::optional directions = find_grid_directions(graph);
  if (!directions) return std::nullopt;
  Steps steps(graph.channels().size());
  for (std::size_t i = 0; i < directions->has_triangles.size(); ++i) {
    if (!directions->has_triangles[i] && !find_steps(graph, *directions, i, steps)) return std::nullopt;
  }
  const GridSketch sketch = Sketcher(graph, *directions, steps).sketch();
  // A few chance squares are no start for a search.
  const auto loose = static_cast<std::size_t>(std::ranges::count(sketch.points, Coordinates()));
  const bool has_short_axis = std::ranges::any_of(sketch.axes, [](const Axis& axis) { return axis.size < 2; });
  if (has_short_axis || 2 * loose > graph.vertices().size()) return std::nullopt;
  Grid grid = grid_of(graph, with_sorted_axes(complete_sketch(graph, sketch)));
  if (!is_mostly_whole(graph, grid)) return std::nullopt;
  return grid;
}

}  // namespace ibweave::topology
