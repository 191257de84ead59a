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

class DependencyGraph {
  using Word = std::atomic<std::uint64_t>;

 public:
  DependencyGraph(const SwitchModel& model, std::size_t lanes);

  /// A function of a held buffer and the packet's next hop that adds their edge. Any thread may call it.
  auto adder(Traffic traffic) {
    return [this, traffic](Buffer held, const Hop& next) {
      IBWEAVE_ASSERT(next.goes_on() && held.lane.index() < lanes_ && next.lane.index() < lanes_);
      const std::size_t bit = next.out.index() * lanes_ + next.lane.index();
      Word& word = bits_[first_word(traffic, index_of(held)) + bit / 64];
      const std::uint64_t mask = std::uint64_t{1} << bit % 64;
      if ((word.load(std::memory_order_relaxed) & mask) == 0) word.fetch_or(mask, std::memory_order_relaxed);
    };
  }

  /// Lane 0 of `link` depends on lane 0 of each port of the next switch whose byte is not 0.
  void add_plain(Traffic traffic, PortId link, std::span<const std::uint8_t> ports);

  /// Adds all those of a graph with the same ports and lanes to Traffic::kAll. True if it lacks some of these.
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
