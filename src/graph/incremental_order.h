// An incremental topological order, the problem of Pearce and Kelly: a directed graph that refuses any edge which would
// close a cycle.
//
// Nodes have sparse heights that rise along every edge. For an edge that does not rise, one search goes forward from
// its head and one backward from its tail, in step. If they meet there is a cycle. Otherwise the first to run out has
// found a set that can move past the edge's other end (after Haeupler, Kavitha, Mathew, Sen and Tarjan). One of the two
// sets is usually tiny, though at worst an edge costs O(edges).
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace ibweave {
inline namespace graph {

class IncrementalOrder {
 public:
  using Node = std::uint32_t;
  using Height = std::int64_t;

  /// Edges from lower to higher numbers are the cheapest to start with.
  explicit IncrementalOrder(std::size_t nodes);
  /// Starts from a graph whose edges all lead to higher numbers. `edges_of` is asked for a node's when a search first
  /// needs them, which on a large graph is never for most.
  using EdgeSource = std::function<void(Node node, std::vector<Node>& successors, std::vector<Node>& predecessors)>;
  IncrementalOrder(std::size_t nodes, EdgeSource edges_of);

  /// Adds the edge unless it would close a cycle. An edge that is added twice must be removed twice.
  /// Searches that have met `patience` nodes give up, and the edge is refused as well.
  bool try_add(Node from, Node to, std::size_t patience = SIZE_MAX);
  /// How many nodes the last try_add() met.
  [[nodiscard]] std::size_t last_search() const { return forward_.found.size() + backward_.found.size(); }
  /// The edge must be there.
  void remove(Node from, Node to);

  /// Heights change as edges are added.
  [[nodiscard]] Height height(Node node) const { return height_[node]; }

 private:
  /// One direction of the edges and of the search. Heights times `sign` rise in this direction.
  struct Side {
    Height sign = 1;
    std::vector<std::vector<Node>> edges;
    std::vector<Node> found;
    std::size_t expanded = 0;
    std::uint64_t mark = 0;
    Height goal = 0;     ///< what all that is found must move past
    Height ceiling = 0;  ///< the nearest neighbour that is past it already

    [[nodiscard]] bool ran_out() const { return expanded == found.size(); }
  };

  void fetch_edges(Node node);
  void start(Side& side, Node first, Node goal);
  bool expand(Side& side, const Side& other);
  bool move_past_goal(Side& side);
  void space_evenly();

  EdgeSource edges_of_;
  std::vector<bool> fetched_;
  Side forward_;
  Side backward_;
  std::vector<Height> height_;
  std::vector<std::uint64_t> marks_;
  std::uint64_t last_mark_ = 0;
};

}  // namespace graph
}  // namespace ibweave
