#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "support/bits.h"
#include "tables/forwarding_tables.h"

namespace ibweave {
inline namespace tables {

/// Some port numbers of one switch, as a bit for each.
class PortSet {
 public:
  static constexpr std::size_t kWords = kPortValues / 64;

  /// "None" is passed over.
  void add(PortNumber port) { words_[port.index() / 64] |= port.valid() ? bit_of(port) : 0; }
  void add(const PortSet& more) {
    for (std::size_t i = 0; i < kWords; ++i) words_[i] |= more.words_[i];
  }
  void remove(PortNumber port) { words_[port.index() / 64] &= ~bit_of(port); }
  [[nodiscard]] bool contains(PortNumber port) const { return (words_[port.index() / 64] & bit_of(port)) != 0; }
  [[nodiscard]] bool empty() const { return (words_[0] | words_[1] | words_[2] | words_[3]) == 0; }
  [[nodiscard]] std::size_t size() const {
    std::size_t count = 0;
    for (const std::uint64_t word : words_) count += static_cast<std::size_t>(std::popcount(word));
    return count;
  }
  [[nodiscard]] std::span<const std::uint64_t, kWords> words() const { return words_; }

  /// The ports of this that are in `other`, or that are not.
  [[nodiscard]] PortSet within(const PortSet& other) const { return masked(other, 0); }
  [[nodiscard]] PortSet without(const PortSet& other) const { return masked(other, UINT64_MAX); }

  /// In rising order.
  [[gnu::always_inline]] void for_each(auto visit) const {
    for (std::size_t i = 0; i < kWords; ++i)
      for_each_bit(words_[i], [&](std::size_t bit) { visit(PortNumber(64 * i + bit)); });
  }

  bool operator==(const PortSet&) const = default;
  bool operator<(const PortSet& other) const { return words_ < other.words_; }

 private:
  static std::uint64_t bit_of(PortNumber port) { return std::uint64_t{1} << port.index() % 64; }

  [[nodiscard]] PortSet masked(const PortSet& other, std::uint64_t flip) const {
    PortSet result;
    for (std::size_t i = 0; i < kWords; ++i) result.words_[i] = words_[i] & (other.words_[i] ^ flip);
    return result;
  }

  std::array<std::uint64_t, kWords> words_{};
};

}  // namespace tables
}  // namespace ibweave
