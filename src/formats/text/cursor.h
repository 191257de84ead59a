// Takes one line apart from left to right.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

#include "support/text.h"

namespace ibweave::formats {

inline bool starts_with_0x(std::string_view text) { return text.starts_with("0x") || text.starts_with("0X"); }

/// `line` up to a `#` that follows a blank. Any other may be part of a name.
inline std::string_view before_comment(std::string_view line) {
  return line.substr(0, std::min(line.find(" #"), line.find("\t#")));
}

/// Every operation first passes over blanks and tabs. One that fails takes nothing else.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  std::string_view rest() {
    while (!rest_.empty() && is_blank(rest_.front())) rest_.remove_prefix(1);
    return rest_;
  }
  /// The exception: with the blanks at its start.
  [[nodiscard]] std::string_view untrimmed_rest() const { return rest_; }
  bool at_end() { return rest().empty(); }
  bool at_0x() { return starts_with_0x(rest()); }

  bool take(std::string_view literal) {
    if (!rest().starts_with(literal)) return false;
    rest_.remove_prefix(literal.size());
    return true;
  }

  /// Passes over everything up to and including the next `literal`.
  bool take_through(std::string_view literal) {
    const std::size_t at = rest().find(literal);
    if (at == std::string_view::npos) return false;
    rest_.remove_prefix(at + literal.size());
    return true;
  }

  /// The text up to the next blank; empty at the end.
  std::string_view word() {
    std::size_t length = 0;
    for (rest(); length < rest_.size() && !is_blank(rest_[length]);) ++length;
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return taken;
  }

  /// The text between `open` and the next `close`.
  std::optional<std::string_view> enclosed(char open, char close) {
    if (!rest().starts_with(open)) return std::nullopt;
    const std::size_t end = rest_.find(close, 1);
    if (end == std::string_view::npos) return std::nullopt;
    const std::string_view inside = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return inside;
  }

  std::optional<std::uint64_t> decimal() { return digits<10>(0); }
  /// With or without "0x".
  std::optional<std::uint64_t> hex() { return digits<16>(at_0x() ? 2 : 0); }
  /// Hex after "0x", else decimal.
  std::optional<std::uint64_t> number() { return at_0x() ? hex() : decimal(); }

 private:
  static bool is_blank(char c) { return c == ' ' || c == '\t'; }

  template <int kBase>
  std::optional<std::uint64_t> digits(std::size_t prefix) {
    rest();
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data() + prefix, rest_.data() + rest_.size(), value, kBase);
    if (error != std::errc()) return std::nullopt;
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    return value;
  }

  std::string_view rest_;
};

/// The value of a word that is all one number: hex after "0x", else decimal.
inline std::optional<std::uint64_t> parse_hex_or_decimal(std::string_view word) {
  Cursor cursor(word);
  const std::optional value = cursor.number();
  return cursor.at_end() ? value : std::nullopt;
}

/// A number in OpenSM's option files, which it reads as C does: hexadecimal after 0x, octal after 0, else decimal.
inline std::optional<std::uint64_t> parse_opensm_number(std::string_view word) {
  return word.starts_with('0') && !starts_with_0x(word) ? parse_unsigned(word, 8) : parse_hex_or_decimal(word);
}

}  // namespace ibweave::formats
