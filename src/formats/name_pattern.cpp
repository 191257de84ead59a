#include "formats/name_pattern.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "formats/cursor.h"
#include "support/text.h"

namespace ibweave {
namespace {

constexpr std::size_t kMaxPatternBytes = 1024;
constexpr std::uint64_t kMaxPatternCopies = 256;

bool is_among(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

/// The C library writes counted and nested repetitions out, and backtracks for `\1`. This bounds both from above.
bool is_tame(std::string_view text) {
  if (text.size() > kMaxPatternBytes) return false;
  std::uint64_t copies = 1;
  for (std::size_t i = 1; i < text.size() && copies <= kMaxPatternCopies; ++i) {
    if (text[i - 1] == '\\' && is_among(text[i], "123456789")) return false;
    if (is_among(text[i], "*+?{") && is_among(text[i - 1], ")*+?}")) copies *= 2;
    if (text[i] != '{') continue;
    Cursor bounds(text.substr(i + 1));
    const std::uint64_t least = bounds.decimal().value_or(1);
    const std::uint64_t most = bounds.take(",") ? bounds.decimal().value_or(least) : least;
    copies *= std::clamp<std::uint64_t>(std::max(least, most), 1, kMaxPatternCopies + 1);
  }
  return copies <= kMaxPatternCopies;
}

}  // namespace

NamePattern::NamePattern(std::string_view text, const Location& where) {
  if (text.empty()) throw InputError(where, "the pattern is empty", "write .* to match every name");
  if (!is_tame(text)) {
    throw InputError(where, fmt::format("the pattern {} is too long or too intricate", excerpt(text)),
                     "avoid back-references, and large or nested repetitions");
  }
  const int error = regcomp(&compiled_, std::string(text).c_str(), REG_EXTENDED | REG_NOSUB);
  if (error == 0) return;
  std::array<char, 128> reason{};
  regerror(error, &compiled_, reason.data(), reason.size());
  throw InputError(where, fmt::format("{} is no regular expression: {}", excerpt(text), reason.data()),
                   "correct it, as for `grep -E`");
}

}  // namespace ibweave
