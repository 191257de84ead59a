// The routes of all switches to one LID. A table forwards by destination alone, so they form a tree, unless they are
// broken: then some branches end short of the LID's switch, or in a loop.
#pragma once

#include <cstdint>
#include <vector>

#include "fabric/switch_graph.h"
#include "tables/next_hops.h"

namespace ibweave {
inline namespace tables {

/// NextHops in the terms of a SwitchGraph. Both must outlive it, and it follows changes to the tables.
class NextChannels {
 public:
  NextChannels(const SwitchGraph& graph, const NextHops& hops);

  /// None for no entry, and for a port that leads to no other switch of the graph.
  [[nodiscard]] Channel at(Vertex v, Lid lid) const {
    const PortId link = hops_.exit(graph_.switch_of(v), lid);
    return link.valid() ? channels_[link] : Channel();
  }

 private:
  const SwitchGraph& graph_;
  const NextHops& hops_;
  IdVector<PortId, Channel> channels_;
};

/// Every operation is O(switches), and allocates nothing when the tree is used again.
class DestinationTree {
 public:
  /// Without any route.
  explicit DestinationTree(const SwitchGraph& graph)
      : next(graph.vertices().size()), graph_(&graph), onward_(next.size()) {}

  /// Takes the entries for `lid`, whose owner must be at a switch of the graph. That switch's own entry is not read.
  void read(const NextChannels& entries, Lid lid);
  /// Brings `order` up to date with `next`.
  void sort();

  [[nodiscard]] bool has_route(Vertex v) const { return v == home || next[v].valid(); }
  [[nodiscard]] bool has_loop() const { return order.size() < next.size(); }
  /// Whether every switch's route arrives, and `order` is up to date.
  [[nodiscard]] bool is_complete() const;
  /// The length of each switch's route, or kUnreached if it does not arrive.
  void count_hops(IdVector<Vertex, std::uint32_t>& hops) const;

  /// Turns what each switch sends into what passes through it, as far as it gets.
  template <class Flow>
  void accumulate(IdVector<Vertex, Flow>& flow) const {
    for (auto v = order.rbegin(); v != order.rend(); ++v) {
      if (next[*v].valid()) flow[graph_->to(next[*v])] += flow[*v];
    }
  }

  Vertex home;                     ///< the switch that delivers
  IdVector<Vertex, Channel> next;  ///< none at the home, and at a switch without a route
  std::vector<Vertex> order;       ///< each switch after the one that it sends to; those on a loop are left out

 private:
  const SwitchGraph* graph_;
  IdVector<Vertex, Vertex> onward_;
  IdVector<Vertex, std::uint32_t> senders_;
};

}  // namespace tables
}  // namespace ibweave
