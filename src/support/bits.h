#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace ibweave {
inline namespace support {

/// Calls `visit` with the place of each bit that is set, the lowest first.
[[gnu::always_inline]] inline void for_each_bit(std::uint64_t word, auto visit) {
  for (; word != 0; word &= word - 1) visit(static_cast<std::size_t>(std::countr_zero(word)));
}

}  // namespace support
}  // namespace ibweave
