// Dally and Seitz's channel dependency graph: a vertex for each buffer, and an edge where a packet in one may need the
// other. Static routes are free of deadlock if it has no cycle. An edge is one bit for each kind of traffic.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "verify/switch_model.h"

namespace ibweave::verify {

/// One lane of a link between switches.
struct Buffer {
  PortId link;
  Lane lane;
  bool operator==(const Buffer&) const = default;
};

/// Some buffers that leave one switch, as a bit for each port and lane.
struct NextBuffers {
  std::span<const std::uint64_t> words;
  std::size_t lanes = 1;

  [[nodiscard]] bool contains(PortNumber out, Lane lane) const {
    const std::size_t bit = out.index() * lanes + lane.index();
    return (words[bit / 64] >> bit % 64 & 1) != 0;
  }
};

class DependencyGraph {
  using Word = std::atomic<std::uint64_t>;

 public:
  DependencyGraph(const SwitchModel& model, std::size_t lanes);

  /// Adds the edges from a held buffer to a packet's next hop, or hops. Any thread may call it.
  struct Adder {
    void operator()(Buffer held, const Hop& next) const {
      IBWEAVE_ASSERT(next.goes_on());
      add(held, next.out, next.lane);
    }
    void operator()(Buffer held, NextBuffers next) const {
      IBWEAVE_ASSERT(next.lanes == graph.lanes_ && next.words.size() == graph.words_);
      for (std::size_t i = 0; i < next.words.size(); ++i) add_bits(held, i, next.words[i]);
    }
    void add(Buffer held, PortNumber out, Lane lane) const {
      IBWEAVE_ASSERT(lane.index() < graph.lanes_);
      const std::size_t bit = out.index() * graph.lanes_ + lane.index();
      add_bits(held, bit / 64, std::uint64_t{1} << bit % 64);
    }
    void add_bits(Buffer held, std::size_t place, std::uint64_t mask) const {
      IBWEAVE_ASSERT(held.lane.index() < graph.lanes_);
      Word& word = graph.bits_[graph.first_word(traffic, graph.index_of(held)) + place];
      if ((mask & ~word.load(std::memory_order_relaxed)) != 0) word.fetch_or(mask, std::memory_order_relaxed);
    }

    DependencyGraph& graph;
    Traffic traffic;
  };
  Adder adder(Traffic traffic) { return {*this, traffic}; }

  /// Lane 0 of `link` depends on lane 0 of each port of the next switch whose byte is not 0.
  void add_plain(Traffic traffic, PortId link, std::span<const std::uint8_t> ports);

  /// Adds all those of a graph with the same ports and lanes to Traffic::kAll. True if this graph had one that `other`
  /// lacks.
  bool unite_with(const DependencyGraph& other);

  /// Forgets the dependencies that were added for just this kind of traffic.
  void clear(Traffic traffic);

  /// By Kahn's algorithm, among the edges of `traffic` and the kinds before it. O(buffers + edges).
  [[nodiscard]] bool has_cycle(Traffic traffic) const;
  /// A short cycle among the same edges, by a few breadth-first searches; empty if there is none.
  [[nodiscard]] std::vector<Buffer> find_cycle(Traffic traffic) const;

 private:
  [[nodiscard]] std::size_t index_of(Buffer buffer) const { return buffer.link.index() * lanes_ + buffer.lane.index(); }
  [[nodiscard]] std::size_t first_word(Traffic traffic, std::size_t buffer) const {
    return (static_cast<std::size_t>(traffic) * buffers_ + buffer) * words_;
  }
  /// The edges of `traffic` and the kinds before it, in the word at this place of each.
  [[nodiscard]] std::uint64_t word_of(Traffic traffic, std::size_t place) const;
  template <class Visit>
  void for_each_successor(Traffic traffic, std::size_t buffer, Visit visit) const;
  [[nodiscard]] std::vector<std::size_t> in_degrees_left(Traffic traffic) const;
  [[nodiscard]] std::vector<std::size_t> any_cycle(Traffic traffic) const;
  [[nodiscard]] std::vector<std::size_t> shortest_cycle_through(Traffic traffic, std::size_t start) const;

  const Fabric& fabric_;
  std::size_t lanes_;
  std::size_t buffers_;
  std::size_t words_;  // per buffer
  std::vector<Word> bits_;
};

}  // namespace ibweave::verify
