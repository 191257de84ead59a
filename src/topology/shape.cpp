#include "topology/shape.h"

#include <algorithm>
#include <functional>
#include <vector>

#include <fmt/format.h>

#include "graph/disjoint_sets.h"
#include "support/text.h"

namespace ibweave::topology {
namespace {

std::string_view kind_of_grid(const Grid& grid) {
  const auto count = [&](AxisKind kind) { return std::ranges::count(grid.axes, kind, &Axis::kind); };
  const bool single = grid.axes.size() == 1;
  if (count(AxisKind::kRing) > 0) return single ? "ring" : "torus";
  if (count(AxisKind::kClique) > 0) return single ? "clique" : "hyperx";
  if (single) return "line";
  return grid.axes.front().size == 2 ? "hypercube" : "mesh";
}

/// On a torus, two axes of size 2 are known as a ring of four.
std::string sizes_of(const Grid& grid) {
  std::vector<std::size_t> sizes;
  for (const Axis& axis : grid.axes) {
    if (kind_of_grid(grid) == "torus" && axis.size == 2 && sizes.back() == 2) {
      sizes.back() = 4;
    } else {
      sizes.push_back(axis.size);
    }
  }
  std::ranges::sort(sizes, std::greater());
  return fmt::format("{}", fmt::join(sizes, "x"));
}

std::size_t count_groups(const SwitchGraph& graph) {
  const IdVector<Vertex, Vertex> group_of = find_dragonfly_groups(graph);
  std::size_t count = 0;
  for (const Vertex v : group_of.ids()) count += group_of[v] == v ? 1U : 0U;
  return count;
}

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
IdVector<Vertex, Vertex> find_dragonfly_groups(const SwitchGraph& graph) {
  DisjointSets<Vertex> groups(graph.vertices().size());
  IdVector<Vertex, Vertex> neighbour_of(graph.vertices().size());
  for (const Vertex v : graph.vertices()) {
    for (const Channel c : graph.out(v)) neighbour_of[graph.to(c)] = v;
    for (const Channel c : graph.out(v)) {
      std::size_t shared = 0;
      for (const Channel next : graph.out(graph.to(c))) shared += neighbour_of[graph.to(next)] == v ? 1U : 0U;
      if (shared >= 2 && 3 * shared >= graph.out(v).size()) groups.unite(v, graph.to(c));
    }
  }
  IdVector<Vertex, std::size_t> members(graph.vertices().size());
  IdVector<Vertex, Vertex> group_of;
  for (const Vertex v : graph.vertices()) ++members[group_of[group_of.add(groups.find(v))]];
  const std::size_t largest = std::ranges::max(members);
  const auto count = static_cast<std::size_t>(std::ranges::count_if(members, [](std::size_t n) { return n > 0; }));
  return largest >= 4 && count >= 3 && 10 * graph.vertices().size() >= 8 * count * largest ? group_of
                                                                                           : IdVector<Vertex, Vertex>();
}

Shape find_shape(const SwitchGraph& graph) {
  std::optional levels = find_levels(graph);
  // A grid that has hosts on only some switches can be levelled too, but with many hosts above the leaves.
  const bool is_doubtful = !levels || 4 * levels->hosts_above_leaves > graph.host_count();
  if (std::optional grid = is_doubtful ? find_grid(graph) : std::nullopt) return {.grid = std::move(grid)};
  return {.levels = std::move(levels)};
}

std::string_view kind_of(const SwitchGraph& graph, const Shape& shape) {
  if (shape.levels) return "tree";
  if (shape.grid) return kind_of_grid(*shape.grid);
  if (graph.vertices().size() == 1) return "switch";
  return count_groups(graph) > 0 ? "dragonfly" : "other";
}

std::string describe(const SwitchGraph& graph, const Shape& shape) {
  const std::string_view kind = kind_of(graph, shape);
  if (kind == "switch") return "a single switch";
  if (kind == "dragonfly") return fmt::format("a dragonfly of {} groups", count_groups(graph));
  if (shape.levels) {
    std::vector<std::string> oddities;
    if (shape.levels->sideways_cables > 0) oddities.push_back(counted(shape.levels->sideways_cables, "sideways cable"));
    if (shape.levels->skipping_cables > 0) {
      oddities.push_back(counted(shape.levels->skipping_cables, "cable") + " past a level");
    }
    if (shape.levels->hosts_above_leaves > 0) {
      oddities.push_back(counted(shape.levels->hosts_above_leaves, "host") + " above the leaves");
    }
    return fmt::format("a fat tree of {} levels{}{}", shape.levels->count, oddities.empty() ? "" : " with ",
                       join(oddities, " and "));
  }
  if (!shape.grid)
    return fmt::format("a graph that is no tree or grid, about {} across", counted(diameter(graph), "hop"));
  const std::size_t axes = shape.grid->axes.size();
  if (axes == 1) return fmt::format("a {} of {} switches", kind, graph.vertices().size());
  if (kind == "hypercube") return fmt::format("a hypercube of {} dimensions", axes);
  return fmt::format("a {} of {} switches", kind == "hyperx" ? "HyperX" : kind, sizes_of(*shape.grid));
}

}  // namespace ibweave::topology
