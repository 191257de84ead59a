// Small helpers for text that people read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ibweave {
inline namespace support {

/// `text` with control characters and invalid UTF-8 written as \xNN, so that it cannot drive a terminal.
std::string printable(std::string_view text);

/// The start of `text` in quotes, for a message.
std::string excerpt(std::string_view text);

/// `text` as one word of a shell command.
std::string shell_quoted(std::string_view text);

/// "1,234,567", in any locale.
std::string with_commas(std::uint64_t number);

/// The same, with two decimals unless the amount is whole: "667.06".
std::string amount_with_commas(double amount);

/// The same, to the nearest whole number.
std::string rounded(double amount);

/// "1 host", "2,048 hosts", "3 switches".
std::string counted(std::uint64_t number, std::string_view noun);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// `text` without leading and trailing white space.
std::string_view trim(std::string_view text);

/// Up to the first blank, after any at the start.
std::string_view first_word(std::string_view text);

/// With the letters A to Z in lower case.
std::string lower_case(std::string_view text);

/// The non-empty pieces of `text` between any of the `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// The value of `text` if it is nothing but digits of `base`.
std::optional<std::uint64_t> parse_unsigned(std::string_view text, int base = 10);

}  // namespace support
}  // namespace ibweave
