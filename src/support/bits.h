#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include <endian.h>

namespace ibweave {
inline namespace support {

/// Calls `visit` with the place of each bit that is set, the lowest first.
[[gnu::always_inline]] inline void for_each_bit(std::uint64_t word, auto visit) {
  for (; word != 0; word &= word - 1) visit(static_cast<std::size_t>(std::countr_zero(word)));
}

/// A bit for each of up to 64 bytes, set where it is odd.
inline std::uint64_t odd_bytes(std::span<const std::uint8_t> bytes) {
  constexpr std::uint64_t kLowBits = 0x0101010101010101;
  constexpr std::uint64_t kGather = 0x0102040810204080;  // moves the low bits of eight bytes into the highest
  std::uint64_t bits = 0;
  std::size_t i = 0;
  for (; i + 8 <= bytes.size(); i += 8) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, &bytes[i], sizeof eight);
    bits |= (le64toh(eight) & kLowBits) * kGather >> 56 << i;
  }
  for (; i < bytes.size(); ++i) bits |= std::uint64_t{bytes[i] & 1U} << i;
  return bits;
}

/// Calls `visit` with the place of each, without a branch for the others.
template <class Visit>
void for_each_odd_byte(std::span<const std::uint8_t> bytes, Visit visit) {
  for (std::size_t first = 0; first < bytes.size(); first += 64) {
    for_each_bit(odd_bytes(bytes.subspan(first, std::min<std::size_t>(64, bytes.size() - first))),
                 [&](std::size_t i) { visit(first + i); });
  }
}

}  // namespace support
}  // namespace ibweave
