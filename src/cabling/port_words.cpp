#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "cabling/panel.h"
#include "formats/text/cursor.h"
#include "support/text.h"

namespace ibweave::cabling {
namespace {

using formats::Cursor;

/// "7", "port 7", "p1/4/2" or "ib1/7", and nothing after it. A spreadsheet may have added ".0".
std::optional<std::vector<std::size_t>> take_numbers(Cursor cursor) {
  constexpr std::size_t kMostNumbers = 4;
  if (!cursor.take("port") && !cursor.take("ib")) cursor.take("p");
  std::vector<std::size_t> numbers;
  do {
    const std::optional number = cursor.decimal();
    if (!number || numbers.size() == kMostNumbers) return std::nullopt;
    numbers.push_back(*number);
  } while (cursor.take("/"));
  if (cursor.take(".") && cursor.decimal() != 0) return std::nullopt;
  return cursor.at_end() ? std::optional(numbers) : std::nullopt;
}

/// "blade 16_port 2/20", "l16/u2/p20" or "u2/p20".
std::optional<PortWords> parse_chip_port(Cursor cursor) {
  PortWords words{.is_slot = true};
  const bool is_blade = cursor.take("blade");
  if (is_blade || cursor.take("l")) {
    const std::optional slot = cursor.decimal();
    if (!slot || !(cursor.take("_") || cursor.take("/") || is_blade)) return std::nullopt;
    words.part = fmt::format("l{}", *slot);
  }
  if (cursor.take("u")) {
    words.chip = cursor.decimal().value_or(0);
    if (!cursor.take("/")) return std::nullopt;
  }
  std::optional numbers = take_numbers(cursor);
  if (!numbers || (words.part.empty() && words.chip == 0)) return std::nullopt;
  words.numbers = std::move(*numbers);
  if (words.chip == 0 && words.numbers.size() > 1) {
    words.chip = words.numbers.front();
    words.numbers.erase(words.numbers.begin());
  }
  return words;
}

std::optional<PortWords> parse_cage_port(Cursor cursor) {
  const std::optional cage = cursor.take("sw") ? cursor.decimal() : std::nullopt;
  const std::optional port = cursor.take("p") ? cursor.decimal() : std::nullopt;
  if (!cage || !port || !cursor.at_end()) return std::nullopt;
  return PortWords{.numbers = {*cage, *port}, .is_cage = true};
}

/// "mlx5_0", "mlx5_0/p1", "mlx5_0:1" or "hca-1 port 2".
PortWords parse_adapter_port(std::string_view text) {
  for (const std::size_t end : {text.rfind(" port"), text.find_last_of("/:")}) {
    if (end == std::string_view::npos) continue;
    if (std::optional numbers = take_numbers(Cursor(text.substr(end + 1))); numbers && numbers->size() == 1)
      return {.part = std::string(trim(text.substr(0, end))), .numbers = std::move(*numbers)};
  }
  return {.part = std::string(text)};
}

/// "2-jan", "02.01.2024", "2024-01-02", "1/2/2024" or 45293.
bool is_a_date(std::string_view text) {
  constexpr std::string_view kMonths = "jan feb mar apr may jun jul aug sep oct nov dec";
  constexpr std::uint64_t kEarliestYear = 1900;
  bool is_date = false;
  for (const std::string_view piece : split(text, "-/. :")) {
    const bool is_month = piece.size() == 3 && kMonths.find(piece) != std::string_view::npos;
    const std::optional number = parse_unsigned(piece);
    if (!is_month && !number) return false;
    is_date = is_date || is_month || number >= kEarliestYear;
  }
  return is_date;
}

}  // namespace

PortWords parse_port(const PlannedEnd& end, const Location& where) {
  const std::string lower = lower_case(end.port);
  std::string_view text = lower;
  if (text.size() > end.device.size() && text[end.device.size()] == ' ' && text.starts_with(lower_case(end.device)))
    text = trim(text.substr(end.device.size()));
  std::optional numbers = take_numbers(Cursor(text));
  if (numbers && std::ranges::max(*numbers) <= kMaxPorts) {
    // ib0 is an interface of a host, and IB1/7 a port of a switch.
    if (numbers->size() > 1 || !text.starts_with("ib")) return {.numbers = std::move(*numbers)};
  }
  if (is_a_date(text)) {
    throw InputError(where,
                     fmt::format("the port {} looks like a date, which a spreadsheet makes of a label such as 1/2",
                                 excerpt(end.port)),
                     "format the column as text, and enter the labels again");
  }
  if (numbers && !text.starts_with("ib"))
    throw InputError(where, fmt::format("{} is no port", excerpt(end.port)), "give a number up to 254");
  if (std::optional words = parse_chip_port(Cursor(text))) return *words;
  if (std::optional words = parse_cage_port(Cursor(text))) return *words;
  return parse_adapter_port(text);
}

}  // namespace ibweave::cabling
