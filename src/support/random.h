// Seeded randomness that is the same everywhere; the standard's distributions and shuffle differ between libraries.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace ibweave {
inline namespace support {

/// SplitMix64.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  /// A number from 0 to bound - 1.
  std::size_t below(std::size_t bound) { return next() % bound; }

  template <class Sequence>
  void shuffle(Sequence& items) {
    for (std::size_t size = items.size(); size > 1; --size) std::swap(items[size - 1], items[below(size)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace support
}  // namespace ibweave
