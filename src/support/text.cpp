#include "support/text.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <locale>

#include <fmt/format.h>

namespace ibweave {
inline namespace support {
namespace {

/// Controls, what XML forbids, and the characters that break a line or change the direction of the text around them.
bool is_harmful(char32_t code) {
  const auto within = [&](char32_t first, char32_t last) { return code >= first && code <= last; };
  return code < 0x20 || within(0x7f, 0x9f) || code == 0x61c || within(0x200e, 0x200f) || within(0x2028, 0x202e) ||
         within(0x2066, 0x2069) || within(0xd800, 0xdfff) || within(0xfffe, 0xffff);
}

/// The length of the harmless UTF-8 character that `text` starts with, or 0.
std::size_t printable_length(std::string_view text) {
  static const auto& utf8 = std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  if (text[0] >= ' ' && text[0] <= '~') return 1;
  const auto* const first = reinterpret_cast<const char8_t*>(text.data());
  const char8_t* next = first;
  char32_t code = 0;
  char32_t* written = nullptr;
  std::mbstate_t state{};
  utf8.in(state, first, first + text.size(), next, &code, &code + 1, written);
  return is_harmful(code) ? 0 : static_cast<std::size_t>(next - first);
}

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    if (length > 0) {
      result += text.substr(0, length);
    } else {
      result += text[0] == '\t' ? " " : fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 72;
  if (text.size() <= kLongest) return fmt::format("'{}'", text);
  std::size_t end = kLongest;
  while (end > kLongest - 3 && (text[end] & 0xc0) == 0x80) --end;  // not inside a character
  return fmt::format("'{}...'", text.substr(0, end));
}

std::string shell_quoted(std::string_view text) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("_-./,:@+").find(c) != std::string::npos;
  };
  if (!text.empty() && std::all_of(text.begin(), text.end(), is_plain)) return std::string(text);
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string with_commas(std::uint64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string rounded(double amount) { return with_commas(static_cast<std::uint64_t>(std::llround(amount))); }

std::string amount_with_commas(double amount) {
  const auto hundredths = static_cast<std::uint64_t>(std::llround(100 * amount));
  return with_commas(hundredths / 100) + (amount == std::floor(amount) ? "" : fmt::format(".{:02}", hundredths % 100));
}

std::string counted(std::uint64_t number, std::string_view noun) {
  if (number == 1) return fmt::format("1 {}", noun);
  if (noun.ends_with("ry")) return fmt::format("{} {}ies", with_commas(number), noun.substr(0, noun.size() - 1));
  return fmt::format("{} {}{}", with_commas(number), noun, noun.ends_with("ch") || noun.ends_with("s") ? "es" : "s");
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view first_word(std::string_view text) {
  text = trim(text);
  return text.substr(0, text.find_first_of(" \t"));
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(separators), text.size());
    if (end > 0) pieces.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text, int base) {
  std::uint64_t value = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value, base);
  if (error != std::errc() || end != last) return std::nullopt;
  return value;
}

}  // namespace support
}  // namespace ibweave
