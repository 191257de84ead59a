// Having hosts does not make a leaf: storage sits on spines and line cards, and small switches hang off the side.
#pragma once

#include <vector>

#include "topology/neighbours.h"

namespace ibweave::topology {

/// Whether the switch has at least one host for every two cables to other switches.
inline bool is_full_of_hosts(const SwitchGraph& graph, Vertex v) {
  return 2 * graph.hosts(v).size() >= graph.out(v).size();
}

class LeafSigns {
 public:
  /// The graph must be connected and have hosts.
  LeafSigns(const SwitchGraph& graph, const Neighbours& neighbours);

  /// Whether the switch has hosts, and is not much closer to all the others than most switches with hosts are.
  [[nodiscard]] bool may_be_leaf(Vertex v) const { return may_be_leaf_[v]; }

  /// Those of `switches` that have about as many hosts and neighbours as is usual among them. The rest of the leaves
  /// are better found from above.
  [[nodiscard]] std::vector<Vertex> typical_among(std::vector<Vertex> switches) const;

 private:
  const SwitchGraph& graph_;
  const Neighbours& neighbours_;
  IdVector<Vertex, bool> may_be_leaf_;
};

}  // namespace ibweave::topology
