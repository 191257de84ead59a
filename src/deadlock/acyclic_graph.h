// A directed graph that refuses any edge which would close a cycle.
//
// It keeps a topological order. An edge that agrees with the order costs O(1); one that does not searches and reorders
// only the nodes ranked between its ends (Pearce and Kelly's dynamic topological sort).
#pragma once

#include <cstdint>
#include <vector>

namespace ibweave {

class AcyclicGraph {
 public:
  using Node = std::uint32_t;

  /// The order starts as that of the nodes' numbers.
  explicit AcyclicGraph(std::size_t nodes);

  /// Adds the edge unless it would close a cycle. An edge that is added twice must be removed twice.
  bool try_add(Node from, Node to);
  /// The edge must be there.
  void remove(Node from, Node to);

  /// Every edge leads from a lower rank to a higher one. Ranks change as edges are added.
  [[nodiscard]] std::uint32_t rank(Node node) const { return rank_[node]; }

 private:
  bool reaches(Node start, Node goal);
  void collect_ancestors(Node start, std::uint32_t above_rank);
  void reorder();

  std::vector<std::vector<Node>> successors_;
  std::vector<std::vector<Node>> predecessors_;
  std::vector<std::uint32_t> rank_;
  // Scratch space of one search.
  std::vector<std::uint64_t> visited_;
  std::uint64_t search_ = 0;
  std::vector<Node> descendants_;
  std::vector<Node> ancestors_;
  std::vector<std::uint32_t> freed_ranks_;
};

}  // namespace ibweave
