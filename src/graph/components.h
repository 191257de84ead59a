// Connected components, read off a union-find that has been given every edge. O(vertices), but for its finds.
#pragma once

#include <vector>

#include "graph/disjoint_sets.h"

namespace ibweave {
inline namespace graph {

/// The members of each component in rising order, and the components by their lowest members.
template <class V>
std::vector<std::vector<V>> list_components(DisjointSets<V>& sets, IdRange<V> vertices) {
  std::vector<std::vector<V>> components(vertices.size());
  for (const V v : vertices) components[sets.find(v).index()].push_back(v);
  std::erase_if(components, [](const std::vector<V>& members) { return members.empty(); });
  return components;
}

}  // namespace graph
}  // namespace ibweave
