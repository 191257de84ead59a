// A spanning tree's turns can never close a cycle among themselves, and join any two switches. Keeping them allowed
// gives unicast a way out of any corner, like Duato's escape channels, and multicast a safe tree.
#pragma once

#include <span>
#include <vector>

#include "fabric/switch_graph.h"

namespace ibweave::deadlock {

class EscapeTree {
 public:
  /// For each vertex the channel to its parent; none at the root.
  explicit EscapeTree(const SwitchGraph& graph, IdVector<Vertex, Channel> to_parent);

  /// Breadth first.
  static EscapeTree from_root(const SwitchGraph& graph, Vertex root);
  /// Takes each cable, in the order given, that joins two parts.
  static EscapeTree greedy(const SwitchGraph& graph, std::span<const Channel> channels);

  [[nodiscard]] bool contains(Channel c) const { return contains_[c]; }
  /// For each vertex the tree's channel towards `destination`.
  [[nodiscard]] IdVector<Vertex, Channel> toward(Vertex destination) const;
  /// One end of each cable.
  [[nodiscard]] std::vector<PortId> cables() const;
  /// Parents before children, and each subtree in one piece.
  [[nodiscard]] std::vector<Vertex> preorder() const;

 private:
  const SwitchGraph* graph_;
  IdVector<Vertex, Channel> to_parent_;
  IdVector<Channel, bool> contains_;
};

}  // namespace ibweave::deadlock
