#include "topology/parts.h"

#include <algorithm>

#include "graph/disjoint_sets.h"

namespace ibweave::topology {

Parts parts_between(const SwitchGraph& graph, const Levels& levels, std::size_t low, std::size_t high) {
  const bool top_is_meshed =
      2 * levels.sideways_cables >= static_cast<std::size_t>(std::ranges::count(levels.of, levels.count - 1));
  DisjointSets<Vertex> sets(graph.vertices().size());
  for (const Vertex v : graph.vertices()) {
    const std::size_t level = levels.of[v];
    if (level < low || level > high) continue;
    const bool sideways_counts = top_is_meshed && low > 0 && level + 1 == levels.count;
    for (const Channel c : graph.out(v)) {
      const std::size_t other = levels.of[graph.to(c)];
      if (other == level ? sideways_counts : other > level && other <= high) sets.unite(v, graph.to(c));
    }
  }
  Parts parts;
  for (const Vertex v : graph.vertices()) parts.add(sets.find(v));
  return parts;
}

}  // namespace ibweave::topology
