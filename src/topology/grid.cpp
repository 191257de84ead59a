#include "topology/grid.h"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <utility>

#include "topology/grid_directions.h"

namespace ibweave {
namespace {

using Steps = IdVector<Channel, std::optional<int>>;  // how far each channel moves along one axis, where that is known

/// The largest set of aligned channels is "forward". Nothing if it holds both directions of a cable.
std::optional<Steps> find_steps(const SwitchGraph& graph, GridDirections& directions, std::size_t axis) {
  std::map<Channel, std::size_t> members;
  for (const Channel c : graph.channels()) {
    if (directions.axis_of[c] == axis) ++members[directions.aligned.find(c)];
  }
  const Channel forward = std::ranges::max_element(members, {}, [](const auto& set) { return set.second; })->first;
  if (directions.aligned.find(graph.reverse(forward)) == forward) return std::nullopt;
  Steps steps(graph.channels().size());
  for (const Channel c : graph.channels()) {
    if (directions.axis_of[c] != axis && directions.axis_of[c] != Grid::kOffAxis) steps[c] = 0;
    if (directions.aligned.find(c) != forward) continue;
    steps[c] = 1;
    steps[graph.reverse(c)] = -1;
  }
  return steps;
}

/// Adds the steps up, starting from the largest part that known steps join. Switches outside it take a neighbour's
/// position.
IdVector<Vertex, int> integrate(const SwitchGraph& graph, const Steps& steps, int& period) {
  DisjointSets<Vertex> parts(graph.vertices().size());
  for (const Channel c : graph.channels()) {
    if (steps[c]) parts.unite(graph.from(c), graph.to(c));
  }
  IdVector<Vertex, std::size_t> part_size(graph.vertices().size());
  for (const Vertex v : graph.vertices()) ++part_size[parts.find(v)];
  std::vector<Vertex> queue{Vertex(static_cast<std::size_t>(std::ranges::max_element(part_size) - part_size.begin()))};
  IdVector<Vertex, int> position(graph.vertices().size());
  IdVector<Vertex, bool> placed(graph.vertices().size());
  placed[queue.front()] = true;
  for (const bool guessing : {false, true}) {
    for (std::size_t head = 0; head < queue.size(); ++head) {
      for (const Channel c : graph.out(queue[head])) {
        if (!steps[c] && !guessing) continue;
        const int there = position[queue[head]] + steps[c].value_or(0);
        if (!placed[graph.to(c)]) {
          placed[queue.emplace_back(graph.to(c))] = true;
          position[graph.to(c)] = there;
        }
        if (!guessing) period = std::gcd(period, there - position[graph.to(c)]);
      }
    }
  }
  return position;
}

std::optional<Axis> measure_line_or_ring(const SwitchGraph& graph, GridDirections& directions, std::size_t index) {
  const std::optional steps = find_steps(graph, directions, index);
  if (!steps) return std::nullopt;
  int period = 0;
  const IdVector<Vertex, int> position = integrate(graph, *steps, period);
  const auto [lowest, highest] = std::ranges::minmax(position);
  const int size = period > 0 ? period : highest - lowest + 1;
  Axis axis{period > 0 ? AxisKind::kRing : AxisKind::kLine, static_cast<std::size_t>(size)};
  for (const int place : position) axis.position.add(static_cast<std::size_t>((place - lowest) % size));
  return axis;
}

Axis measure_clique(const SwitchGraph& graph, const GridDirections& directions, std::size_t index) {
  DisjointSets<Vertex> cliques(graph.vertices().size());
  for (const Channel c : graph.channels()) {
    if (directions.axis_of[c] == index) cliques.unite(graph.from(c), graph.to(c));
  }
  IdVector<Vertex, std::size_t> members(graph.vertices().size());
  for (const Vertex v : graph.vertices()) ++members[cliques.find(v)];
  return {AxisKind::kClique, std::ranges::max(members)};
}

/// The one line or ring on which the ends of the channel are neighbours, if they agree on all others.
std::size_t axis_by_position(const SwitchGraph& graph, const std::vector<Axis>& axes, Channel c) {
  std::size_t found = Grid::kOffAxis;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (axes[i].kind == AxisKind::kClique) continue;
    const auto [low, high] = std::minmax(axes[i].position[graph.from(c)], axes[i].position[graph.to(c)]);
    if (low == high) continue;
    const bool neighbours = high - low == 1 || (axes[i].kind == AxisKind::kRing && high - low + 1 == axes[i].size);
    if (!neighbours || found != Grid::kOffAxis) return Grid::kOffAxis;
    found = i;
  }
  return found;
}

/// Whether the graph has most of the switches and cables that these axes call for, and little else.
bool is_mostly_whole(const SwitchGraph& graph, const Grid& grid) {
  double switches = 1;
  double neighbours = 0;
  for (const Axis& axis : grid.axes) {
    const auto size = static_cast<double>(axis.size);
    switches *= size;
    neighbours += axis.kind == AxisKind::kClique ? size - 1 : 2 - (axis.kind == AxisKind::kLine ? 2 / size : 0);
  }
  std::vector<std::pair<Vertex, Vertex>> joined;
  std::size_t strays = 0;
  for (const Channel c : graph.channels()) {
    if (grid.axis_of[c] == Grid::kOffAxis) {
      ++strays;
    } else {
      joined.emplace_back(graph.from(c), graph.to(c));
    }
  }
  std::ranges::sort(joined);
  const auto distinct = static_cast<double>(std::unique(joined.begin(), joined.end()) - joined.begin());
  const auto found = static_cast<double>(graph.vertices().size());
  return found >= 0.8 * switches && found <= 1.1 * switches && distinct >= 0.7 * switches * neighbours &&
         10 * strays <= graph.channels().size();
}

void sort_axes(Grid& grid) {
  std::vector<std::size_t> order(grid.axes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return grid.axes[i].size; });
  std::ranges::stable_sort(grid.axes, std::greater(), &Axis::size);
  for (std::size_t& axis : grid.axis_of) {
    if (axis != Grid::kOffAxis) axis = static_cast<std::size_t>(std::ranges::find(order, axis) - order.begin());
  }
}

}  // namespace

std::optional<Grid> find_grid(const SwitchGraph& graph) {
  if (graph.channels().empty()) return std::nullopt;
  std::optional directions = find_grid_directions(graph);
  if (!directions) return std::nullopt;
  Grid grid{.axis_of = directions->axis_of};
  for (std::size_t i = 0; i < directions->has_triangles.size(); ++i) {
    std::optional axis = directions->has_triangles[i] ? measure_clique(graph, *directions, i)
                                                      : measure_line_or_ring(graph, *directions, i);
    if (!axis || axis->size < 2) return std::nullopt;
    grid.axes.push_back(std::move(*axis));
  }
  for (const Channel c : graph.channels()) {
    if (grid.axis_of[c] == Grid::kOffAxis) grid.axis_of[c] = axis_by_position(graph, grid.axes, c);
  }
  if (!is_mostly_whole(graph, grid)) return std::nullopt;
  sort_axes(grid);
  return grid;
}

}  // namespace ibweave
