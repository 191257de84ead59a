// Who is cabled to whom, and which switches have the same neighbours. That likeness is what shows a tree's design.
#pragma once

#include <span>
#include <vector>

#include "fabric/switch_graph.h"
#include "graph/disjoint_sets.h"

namespace ibweave::topology {

/// Each neighbour once, however many cables lead to it.
using Neighbours = IdVector<Vertex, std::vector<Vertex>>;

/// The neighbours over the channels that `keep` accepts.
template <class Keep>
Neighbours neighbours_where(const SwitchGraph& graph, Keep keep) {
  Neighbours found(graph.vertices().size());
  IdVector<Vertex, Vertex> last_met_by(graph.vertices().size());
  for (const Vertex v : graph.vertices()) {
    found[v].reserve(graph.out(v).size());
    for (const Channel c : graph.out(v)) {
      if (last_met_by[graph.to(c)] == v || !keep(c)) continue;
      last_met_by[graph.to(c)] = v;
      found[v].push_back(graph.to(c));
    }
  }
  return found;
}

inline Neighbours all_neighbours(const SwitchGraph& graph) {
  return neighbours_where(graph, [](Channel /*c*/) { return true; });
}

inline std::vector<Channel> channels_between(const SwitchGraph& graph, Vertex from, Vertex to) {
  std::vector<Channel> found = graph.out(from).to_vector();
  std::erase_if(found, [&](Channel c) { return graph.to(c) != to; });
  return found;
}

using Parts = IdVector<Vertex, Vertex>;  ///< each vertex's part, known by its lowest vertex

/// The connected components of the channels that `keep` accepts. It is asked about each, in order.
template <class Keep>
Parts parts_where(const SwitchGraph& graph, Keep keep) {
  DisjointSets<Vertex> sets(graph.vertices().size());
  for (const Channel c : graph.channels()) {
    if (keep(c)) sets.unite(graph.from(c), graph.to(c));
  }
  Parts parts;
  for (const Vertex v : graph.vertices()) parts.add(sets.find(v));
  return parts;
}

/// Counts how many of a set of switches each other switch is next to.
class Overlaps {
 public:
  explicit Overlaps(std::size_t vertices) : shared_(vertices) {}

  /// The switches that `onward` lists for any of `set`. Valid until the next call. O(the lists' lengths).
  std::span<const Vertex> count(std::span<const Vertex> set, const Neighbours& onward) {
    for (const Vertex v : met_) shared_[v] = 0;
    met_.clear();
    for (const Vertex between : set) {
      for (const Vertex v : onward[between]) {
        if (shared_[v]++ == 0) met_.push_back(v);
      }
    }
    return met_;
  }

  [[nodiscard]] std::size_t operator[](Vertex v) const { return shared_[v]; }

 private:
  IdVector<Vertex, std::size_t> shared_;
  std::vector<Vertex> met_;
};

}  // namespace ibweave::topology
