// Which buffers wait for which, as one bit per turn, pair of lanes and kind of traffic.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "fabric/fabric.h"
#include "verify/verify.h"

namespace ibweave::verify {

/// One lane of a link between switches.
struct Buffer {
  PortId link;
  Lane lane;
  bool operator==(const Buffer&) const = default;
};

class Dependencies {
  using Word = std::atomic<std::uint64_t>;

 public:
  Dependencies(const Fabric& fabric, std::size_t lanes);

  /// A packet in `held` waits for `lane` at port `out` of the next switch. Safe to call from several threads.
  void add(Traffic traffic, Buffer held, PortNumber out, Lane lane) {
    set_bit(&bits_[first_word(static_cast<std::size_t>(traffic), index_of(held))], out.index() * lanes_ + lane.index());
  }

  /// Lane 0 of `link` waits for lane 0 of each port of the next switch whose byte is not 0.
  void add_plain(Traffic traffic, PortId link, std::span<const std::uint8_t> ports);

  /// Forgets the waits that were added for just this kind of traffic.
  void clear(Traffic traffic);

  [[nodiscard]] bool has_cycle(Traffic traffic) const;
  /// A short cycle among the waits of `traffic` and the kinds before it; empty if there is none.
  [[nodiscard]] std::vector<Buffer> find_cycle(Traffic traffic) const;

 private:
  static void set_bit(Word* words, std::size_t bit) {
    Word& word = words[bit / 64];
    const std::uint64_t mask = std::uint64_t{1} << bit % 64;
    if ((word.load(std::memory_order_relaxed) & mask) == 0) word.fetch_or(mask, std::memory_order_relaxed);
  }

  [[nodiscard]] std::size_t index_of(Buffer buffer) const { return buffer.link.index() * lanes_ + buffer.lane.index(); }
  [[nodiscard]] std::size_t first_word(std::size_t kind, std::size_t buffer) const {
    return (kind * buffers_ + buffer) * words_;
  }
  template <class Visit>
  void for_each_awaited(Traffic traffic, std::size_t buffer, Visit visit) const;
  [[nodiscard]] std::vector<std::size_t> peel(Traffic traffic) const;
  [[nodiscard]] std::vector<std::size_t> any_cycle(Traffic traffic, const std::vector<std::size_t>& waiters) const;
  [[nodiscard]] std::vector<std::size_t> shortest_cycle_through(Traffic traffic, std::size_t start) const;

  const Fabric& fabric_;
  std::size_t lanes_;
  std::size_t buffers_;
  std::size_t words_;  // per buffer
  std::vector<Word> bits_;
};

}  // namespace ibweave::verify
