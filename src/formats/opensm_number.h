#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "support/text.h"

namespace ibweave {

/// A number in OpenSM's option files, which it reads as C does: hexadecimal after 0x, octal after 0, else decimal.
inline std::optional<std::uint64_t> parse_opensm_number(std::string_view word) {
  if (word.starts_with("0x") || word.starts_with("0X")) return parse_unsigned(word.substr(2), 16);
  return parse_unsigned(word, word.starts_with('0') ? 8 : 10);
}

}  // namespace ibweave
