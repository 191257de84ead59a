// Breadth-first search over any adjacency.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "support/id.h"

namespace ibweave {
inline namespace graph {

inline constexpr std::uint32_t kUnreached = UINT32_MAX;

template <class V>
struct BreadthFirst {
  std::vector<V> order;             ///< the vertices reached, the nearest first
  IdVector<V, std::uint32_t> hops;  ///< from the nearest source, or kUnreached
};

/// `for_each_neighbour(v, reach)` calls `reach(w)` for each edge from v to w. That returns true if w was not reached
/// before, so a caller can note the edge that led to it. Ties go by the order of the sources and of those calls.
/// O(vertices + edges).
template <class V, class ForEachNeighbour>
BreadthFirst<V> breadth_first(std::size_t vertices, std::span<const V> sources, ForEachNeighbour for_each_neighbour) {
  BreadthFirst<V> found{.hops = IdVector<V, std::uint32_t>(vertices, kUnreached)};
  std::uint32_t hops = 0;
  const auto reach = [&](V w) {
    if (found.hops[w] != kUnreached) return false;
    found.hops[w] = hops;
    found.order.push_back(w);
    return true;
  };
  for (const V source : sources) reach(source);
  for (std::size_t head = 0; head < found.order.size(); ++head) {
    hops = found.hops[found.order[head]] + 1;
    for_each_neighbour(V(found.order[head]), reach);
  }
  return found;
}

}  // namespace graph
}  // namespace ibweave
