#include "formats/config/name_pattern.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "formats/text/cursor.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

constexpr std::size_t kMaxPatternBytes = 1024;
constexpr std::uint64_t kMaxPatternCopies = 256;

bool is_among(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

/// The place of the `]` that closes the set which starts at `open`, or the end of the text.
std::size_t end_of_set(std::string_view text, std::size_t open) {
  std::size_t at = open + (text.substr(open).starts_with("[^") ? 2 : 1);
  if (text.substr(at).starts_with(']')) ++at;
  for (; at < text.size() && text[at] != ']'; ++at) {
    if (text.substr(at).starts_with("[:")) at = std::min(text.find(":]", at), text.size()) + 1;
  }
  return std::min(at, text.size());
}

/// `text` with a dot for each set and each escaped character, so that only operators stand out. The C library's own
/// escapes, \1 for a back-reference and \b for a word's edge among them, leave a backslash.
std::string operators_of(std::string_view text) {
  std::string operators;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '[') {
      i = end_of_set(text, i);
      operators += '.';
    } else if (text[i] == '\\' && i + 1 < text.size()) {
      operators += is_among(text[++i], "123456789bB<>`'") ? '\\' : '.';
    } else {
      operators += text[i];
    }
  }
  return operators;
}

/// The C library copies what follows an anchor, once for each way of reaching it.
bool has_inner_anchor(std::string_view operators) {
  std::size_t depth = 0;
  for (std::size_t i = 0; i < operators.size(); ++i) {
    if (operators[i] == '(') ++depth;
    if (operators[i] == ')' && depth > 0) --depth;
    if (operators[i] == '^' && (depth > 0 || (i > 0 && operators[i - 1] != '|'))) return true;
    if (operators[i] == '$' && (depth > 0 || (i + 1 < operators.size() && operators[i + 1] != '|'))) return true;
  }
  return false;
}

/// It also writes counted and nested repetitions out. This bounds their product from above.
bool repeats_too_often(std::string_view operators) {
  std::uint64_t copies = 1;
  for (std::size_t i = 1; i < operators.size() && copies <= kMaxPatternCopies; ++i) {
    if (is_among(operators[i], "*+?{") && is_among(operators[i - 1], ")*+?}")) copies *= 2;
    if (operators[i] != '{') continue;
    Cursor bounds(operators.substr(i + 1));
    const std::uint64_t least = bounds.decimal().value_or(1);
    const std::uint64_t most = bounds.take(",") ? bounds.decimal().value_or(least) : least;
    copies *= std::clamp<std::uint64_t>(std::max(least, most), 1, kMaxPatternCopies + 1);
  }
  return copies > kMaxPatternCopies;
}

bool is_tame(std::string_view text) {
  if (text.size() > kMaxPatternBytes) return false;
  const std::string operators = operators_of(text);
  return !is_among('\\', operators) && !has_inner_anchor(operators) && !repeats_too_often(operators);
}

}  // namespace

NamePattern::NamePattern(std::string_view text, const Location& where) {
  if (text.empty()) throw InputError(where, "the pattern is empty", "write .* to match every name");
  if (!is_tame(text)) {
    throw InputError(
        where, fmt::format("the pattern {} is too long or too intricate", excerpt(text)),
        "avoid back-references, word edges and large or nested repetitions, and keep ^ and $ outside parentheses");
  }
  const int error = regcomp(&compiled_, std::string(text).c_str(), REG_EXTENDED | REG_NOSUB);
  if (error == 0) return;
  std::array<char, 128> reason{};
  regerror(error, &compiled_, reason.data(), reason.size());
  throw InputError(where, fmt::format("{} is no regular expression: {}", excerpt(text), reason.data()),
                   "correct it, as for `grep -E`");
}

}  // namespace ibweave::formats
