#pragma once

#include <algorithm>
#include <cstddef>

#include "support/id.h"

namespace ibweave {
inline namespace graph {

/// Union-find. A set is known by its lowest id, whatever the order of the unions.
template <class IdType>
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t size) : parent_(size) {
    for (const IdType id : parent_.ids()) parent_[id] = id;
  }

  IdType find(IdType id) {
    while (parent_[id] != id) id = parent_[id] = parent_[parent_[id]];
    return id;
  }

  /// False if the two were in one set already.
  bool unite(IdType a, IdType b) {
    a = find(a);
    b = find(b);
    parent_[std::max(a, b)] = std::min(a, b);
    return a != b;
  }

 private:
  IdVector<IdType, IdType> parent_;
};

}  // namespace graph
}  // namespace ibweave
