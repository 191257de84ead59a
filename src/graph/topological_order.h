// Topological sorting over any adjacency, by Kahn's algorithm.
#pragma once

#include <cstdint>
#include <vector>

#include "support/id.h"

namespace ibweave {
inline namespace graph {

/// The vertices, each before its successors. `for_each_successor(v, visit)` calls `visit(w)` for each edge from v to w,
/// and is asked twice for a vertex. Vertices on a cycle, and those that one leads to, are left out: the graph is
/// acyclic if the result has them all. Those without a predecessor come first, by rising id, and the others as they
/// become free. O(vertices + edges).
template <class V, class ForEachSuccessor>
std::vector<V> topological_order(std::size_t vertices, ForEachSuccessor for_each_successor) {
  IdVector<V, std::uint32_t> predecessors(vertices);
  for (const V v : predecessors.ids()) for_each_successor(v, [&](V w) { ++predecessors[w]; });
  std::vector<V> order;
  order.reserve(vertices);
  for (const V v : predecessors.ids()) {
    if (predecessors[v] == 0) order.push_back(v);
  }
  for (std::size_t head = 0; head < order.size(); ++head) {
    for_each_successor(V(order[head]), [&](V w) {
      if (--predecessors[w] == 0) order.push_back(w);
    });
  }
  return order;
}

}  // namespace graph
}  // namespace ibweave
