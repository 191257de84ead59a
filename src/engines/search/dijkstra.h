// Dijkstra's search, outwards from a destination: it gives some switches the cheapest way into a tree of routes.
// The general engine, local repair and local search grow their trees with it, and differ only in their oracles.
//
// Switches are pinned unless they have been released, and a run pins them again, so there is nothing to reset: a run
// costs O(channels of the released switches), however large the graph. The tree itself is the oracle's to keep.
//
// A table cannot see where a packet came from, so a switch makes one choice for all that send through it. The result is
// therefore not always the cheapest tree that the oracle allows, and a switch may be left stranded.
#pragma once

#include <algorithm>
#include <concepts>
#include <limits>
#include <span>
#include <vector>

#include "engines/search/cost_queue.h"
#include "support/assert.h"
#include "support/bits.h"

namespace ibweave::engines {

inline constexpr float kBarred = std::numeric_limits<float>::infinity();

/// A channel that a switch might send by.
struct Hop {
  Vertex from;
  Channel channel;
  Vertex to;
  std::uint32_t way_in = 0;  ///< the cable's place among those of `to`, which numbers the turn there

  static Hop over(const SwitchGraph& graph, Channel c) {
    return {graph.from(c), c, graph.to(c), static_cast<std::uint32_t>(graph.offset(graph.reverse(c)))};
  }
};

/// Says what routes cost, and which turns they may take.
template <class Oracle>
concept TurnOracle = requires(Oracle oracle, Vertex v, Hop hop, float cost) {
  /// The cost of a switch's route.
  { oracle.cost_from(v) } -> std::same_as<float>;
  /// The cost of the hop and then a route that costs `cost`; not negative. It is asked of every hop, so must be quick.
  { oracle.cost_over(hop, cost) } -> std::same_as<float>;
  /// What the turn at the hop's far end adds to that, up to kBarred. It is asked only of hops that look best so far.
  { oracle.surcharge(hop) } -> std::same_as<float>;
  /// The switch has no better hop. If it is refused, the switch tries its next best.
  { oracle.try_attach(hop, cost) } -> std::same_as<bool>;
};

template <class Queue = HeapQueue>
class Dijkstra {
 public:
  explicit Dijkstra(const SwitchGraph& graph)
      : graph_(graph),
        best_(graph.vertices().size(), kPinned),
        way_(graph.vertices().size()),
        refused_in_(graph.channels().size()) {}

  /// Lets the switch take a route that costs less than `bound`.
  void release(Vertex v, float bound = kBarred) {
    IBWEAVE_ASSERT(is_pinned(v) && bound >= 0);
    best_[v] = bound;
    released_.push_back(v);
  }

  // A search starts from offers, which are made in any of these ways once all switches have been released.

  /// One hop, at its whole cost.
  void offer(const Hop& hop, float cost) {
    if (cost >= best_[hop.from]) return;
    queue_.push(hop.from, best_[hop.from] = cost);
    way_[hop.from] = hop;
  }

  /// One hop, at what the oracle asks.
  void offer(const Hop& hop, TurnOracle auto& oracle) {
    const float cost = oracle.cost_over(hop, oracle.cost_from(hop.to));
    if (cost < best_[hop.from]) offer(hop, cost + oracle.surcharge(hop));
  }

  /// All hops to a pinned switch. Which of them look best is unpredictable, so those are marked without a branch.
  [[gnu::always_inline]] void offer_hops_to(Vertex v, TurnOracle auto& oracle) {
    constexpr std::size_t kWord = 64;
    const IdRange<Channel> out = graph_.out(v);
    const float beyond = oracle.cost_from(v);
    for (std::size_t first = 0; first < out.size(); first += kWord) {
      const auto hop = [&](std::size_t i) {
        return Hop{graph_.to(out[first + i]), graph_.reverse(out[first + i]), v, static_cast<std::uint32_t>(first + i)};
      };
      std::uint64_t promising = 0;
      for (std::size_t i = std::min(kWord, out.size() - first); i-- > 0;)
        promising = 2 * promising + (oracle.cost_over(hop(i), beyond) < best_[hop(i).from] ? 1 : 0);
      for_each_bit(promising,
                   [&](std::size_t i) { offer(hop(i), oracle.cost_over(hop(i), beyond) + oracle.surcharge(hop(i))); });
    }
  }

  /// All hops from a released switch to pinned ones, which must have routes.
  void offer_hops_from(Vertex v, TurnOracle auto& oracle) {
    for (const Channel c : graph_.out(v)) {
      if (is_pinned(graph_.to(c)) && !was_refused(c)) offer(Hop::over(graph_, c), oracle);
    }
  }

  /// Whether every released switch was attached.
  bool run(TurnOracle auto& oracle) {
    std::size_t left = released_.size();
    while (left > 0) {
      const Vertex v = queue_.pop();
      if (!v.valid()) break;
      if (is_pinned(v) || best_[v] == kBarred) continue;
      if (oracle.try_attach(way_[v], best_[v])) {
        best_[v] = kPinned;
        if (--left > 0) offer_hops_to(v, oracle);
      } else {
        refused_in_[way_[v].channel] = run_;
        best_[v] = kBarred;
        offer_hops_from(v, oracle);
      }
    }
    for (const Vertex v : std::span(released_).first(left > 0 ? released_.size() : 0)) best_[v] = kPinned;
    released_.clear();
    queue_.clear();
    ++run_;
    return left == 0;
  }

  /// In this run.
  [[nodiscard]] bool was_refused(Channel c) const { return refused_in_[c] == run_; }

 private:
  static constexpr float kPinned = -1;  // so that no offer is better

  [[nodiscard]] bool is_pinned(Vertex v) const { return best_[v] < 0; }

  const SwitchGraph& graph_;
  Queue queue_;
  IdVector<Vertex, float> best_;
  IdVector<Vertex, Hop> way_;  // whole, so that its parts need not be looked up again
  std::vector<Vertex> released_;
  IdVector<Channel, std::uint32_t> refused_in_;  // a time stamp
  std::uint32_t run_ = 1;
};

}  // namespace ibweave::engines
