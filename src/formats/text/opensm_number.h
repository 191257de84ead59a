#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "formats/text/cursor.h"
#include "support/text.h"

namespace ibweave::formats {

/// A number in OpenSM's option files, which it reads as C does: hexadecimal after 0x, octal after 0, else decimal.
inline std::optional<std::uint64_t> parse_opensm_number(std::string_view word) {
  return word.starts_with('0') && !starts_with_0x(word) ? parse_unsigned(word, 8) : parse_hex_or_decimal(word);
}

}  // namespace ibweave::formats
