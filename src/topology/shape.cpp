#include "topology/shape.h"

#include <algorithm>
#include <array>
#include <functional>
#include <set>
#include <vector>

#include <fmt/format.h>

#include "support/text.h"
#include "support/votes.h"

namespace ibweave::topology {
namespace {

ShapeKind kind_of_grid(const Grid& grid) {
  const auto count = [&](AxisKind kind) { return std::ranges::count(grid.axes, kind, &Axis::kind); };
  const bool single = grid.axes.size() == 1;
  if (count(AxisKind::kRing) > 0) return single ? ShapeKind::kRing : ShapeKind::kTorus;
  if (count(AxisKind::kClique) > 0) return single ? ShapeKind::kClique : ShapeKind::kHyperX;
  if (single) return ShapeKind::kLine;
  return grid.axes.front().size == 2 ? ShapeKind::kHypercube : ShapeKind::kMesh;
}

/// On a torus, two axes of size 2 are known as a ring of four.
std::string sizes_of(const Grid& grid) {
  std::vector<std::size_t> sizes;
  for (const Axis& axis : grid.axes) {
    if (kind_of_grid(grid) == ShapeKind::kTorus && axis.size == 2 && sizes.back() == 2) {
      sizes.back() = 4;
    } else {
      sizes.push_back(axis.size);
    }
  }
  std::ranges::sort(sizes, std::greater());
  return fmt::format("{}", fmt::join(sizes, "x"));
}

std::string describe_tree(const Levels& levels) {
  std::vector<std::string> oddities;
  if (levels.sideways_cables > 0) oddities.push_back(counted(levels.sideways_cables, "sideways cable"));
  if (levels.skipping_cables > 0) oddities.push_back(counted(levels.skipping_cables, "cable") + " past a level");
  if (levels.hosts_above_leaves > 0)
    oddities.push_back(counted(levels.hosts_above_leaves, "host") + " above the leaves");
  return fmt::format("a fat tree of {} levels{}{}", levels.count, oddities.empty() ? "" : " with ",
                     join(oddities, " and "));
}

std::string describe_grid(const Grid& grid, std::size_t switches) {
  const ShapeKind kind = kind_of_grid(grid);
  if (grid.axes.size() == 1) return fmt::format("a {} of {} switches", to_string(kind), switches);
  if (kind == ShapeKind::kHypercube) return fmt::format("a hypercube of {} dimensions", grid.axes.size());
  return fmt::format("a {} of {} switches", kind == ShapeKind::kHyperX ? "HyperX" : to_string(kind), sizes_of(grid));
}

/// As far as some evenly spaced switches show it.
std::size_t diameter(const SwitchGraph& graph) {
  constexpr std::size_t kSampled = 64;
  std::uint32_t most = 0;
  for (std::size_t i = 0; i < graph.vertices().size(); i += 1 + graph.vertices().size() / kSampled) {
    const Vertex v(i);
    most = std::max(most, std::ranges::max(hops_from(graph, std::span(&v, 1))));
  }
  return most;
}

}  // namespace

// Two switches of a group share most of it as neighbours.
Parts find_dragonfly_groups(const SwitchGraph& graph) {
  IdVector<Vertex, Vertex> neighbour_of(graph.vertices().size());
  const Parts groups = parts_where(graph, [&](Channel c) {
    const Vertex v = graph.from(c);
    if (graph.offset(c) == 0) {
      for (const Channel own : graph.out(v)) neighbour_of[graph.to(own)] = v;
    }
    std::size_t shared = 0;
    for (const Channel next : graph.out(graph.to(c))) shared += neighbour_of[graph.to(next)] == v ? 1U : 0U;
    return shared >= 2 && 3 * shared >= graph.out(v).size();
  });
  Votes<Vertex> sizes;
  for (const Vertex group : groups) sizes.add(group);
  const std::size_t largest = sizes.count(sizes.winner());
  const std::size_t count = sizes.counts().size();
  return largest >= 4 && count >= 3 && 10 * groups.size() >= 8 * count * largest ? groups : Parts();
}

Shape find_shape(const SwitchGraph& graph) {
  std::optional levels = find_levels(graph);
  // A grid that has hosts on only some switches can be levelled too, but with many hosts above the leaves.
  const bool is_doubtful = !levels || 4 * levels->hosts_above_leaves > graph.host_count();
  if (std::optional grid = is_doubtful ? find_grid(graph) : std::nullopt) return {.grid = std::move(grid)};
  return {.levels = std::move(levels)};
}

ShapeKind shape_kind(const SwitchGraph& graph, const Shape& shape) {
  if (shape.levels) return ShapeKind::kTree;
  if (shape.grid) return kind_of_grid(*shape.grid);
  if (graph.vertices().size() == 1) return ShapeKind::kSwitch;
  return find_dragonfly_groups(graph).empty() ? ShapeKind::kOther : ShapeKind::kDragonfly;
}

std::string_view to_string(ShapeKind kind) {
  constexpr std::array kWords = {"switch",    "tree",   "line",   "ring",      "mesh", "torus",
                                 "hypercube", "clique", "hyperx", "dragonfly", "other"};
  static_assert(kWords.size() == static_cast<std::size_t>(ShapeKind::kOther) + 1);
  return kWords[static_cast<std::size_t>(kind)];
}

std::string describe(const SwitchGraph& graph, const Shape& shape) {
  if (shape.levels) return describe_tree(*shape.levels);
  if (shape.grid) return describe_grid(*shape.grid, graph.vertices().size());
  if (graph.vertices().size() == 1) return "a single switch";
  const Parts groups = find_dragonfly_groups(graph);
  if (!groups.empty()) return fmt::format("a dragonfly of {} groups", std::set(groups.begin(), groups.end()).size());
  return fmt::format("a graph that is no tree or grid, about {} across", counted(diameter(graph), "hop"));
}

}  // namespace ibweave::topology
