// The routes of all switches to one destination form a tree.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fabric/switch_graph.h"
#include "support/matrix.h"
#include "tables/forwarding_tables.h"

namespace ibweave::engines {

struct RouteTree {
  explicit RouteTree(const SwitchGraph& graph) : next(graph.vertices().size()) { order.reserve(next.size()); }

  IdVector<Vertex, Channel> next;  ///< none at the destination's home
  std::vector<Vertex> order;       ///< the home first, and every vertex after the one that it sends to
};

/// Weighted host pairs.
using Load = std::int64_t;

/// Turns what each vertex sends into what passes through it.
inline void accumulate(const SwitchGraph& graph, const RouteTree& tree, IdVector<Vertex, Load>& flow) {
  for (std::size_t i = tree.order.size() - 1; i > 0; --i) {
    const Vertex v = tree.order[i];
    flow[graph.to(tree.next[v])] += flow[v];
  }
}

/// A LID, and the switch that delivers to it.
struct Destination {
  Lid lid;
  Vertex home;
};

/// The trees of many destinations, at a byte per switch and tree.
class RouteTrees {
 public:
  /// Without any tree yet.
  RouteTrees(const SwitchGraph& graph, std::vector<Destination> destinations);

  [[nodiscard]] std::size_t size() const { return destinations_.size(); }
  [[nodiscard]] const Destination& destination(std::size_t i) const { return destinations_[i]; }
  /// The LID must be one of the destinations.
  [[nodiscard]] std::size_t index_of(Lid lid) const { return index_of_[lid]; }
  [[nodiscard]] bool has(std::size_t i) const { return present_[i] != 0; }

  /// `v` must not be the home.
  [[nodiscard]] Channel next(std::size_t i, Vertex v) const { return graph_->out(v)[offsets_.row(i)[v.index()]]; }
  void load(std::size_t i, RouteTree& tree) const;
  /// Different trees may be stored from different threads.
  void store(std::size_t i, const RouteTree& tree);

  void copy_tree(std::size_t i, const RouteTrees& other, std::size_t other_index);

  void copy_from(const ForwardingTables& tables);
  void copy_to(ForwardingTables& tables) const;

 private:
  template <class Visit>
  void for_each_entry(Visit visit) const;

  const SwitchGraph* graph_;
  std::vector<Destination> destinations_;
  IdVector<Lid, std::uint16_t> index_of_;
  Matrix<std::uint8_t> offsets_;  // by tree and vertex: the place of the channel among the vertex's
  std::vector<std::uint8_t> present_;
};

}  // namespace ibweave::engines
