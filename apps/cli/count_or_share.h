#pragma once

#include <charconv>
#include <string_view>

#include <fmt/core.h>

#include "support/error.h"
#include "support/text.h"

namespace ibweave::cli {

/// One of the two is 0.
struct CountOrShare {
  std::size_t count = 0;
  double percent = 0;
};

/// "12" or "2.5%", as the value of `option`. It is not empty.
inline CountOrShare parse_count_or_share(std::string_view option, std::string_view text) {
  if (const std::optional count = parse_unsigned(text)) return {.count = *count};
  double percent = 0;
  const auto [end, error] = std::from_chars(text.data(), &text.back(), percent);
  if (error == std::errc() && end == &text.back() && *end == '%' && percent >= 0 && percent <= 100)
    return {.percent = percent};
  throw InputError(fmt::format("{}: {} is neither a count nor a share", option, excerpt(text)),
                   "write it like 12 or 2.5%, with a share from 0 to 100");
}

}  // namespace ibweave::cli
