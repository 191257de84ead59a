#include "formats/tables/far_columns.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>
#include <strings.h>

#include "formats/text/cursor.h"

namespace ibweave::formats {
namespace {

/// By FarColumn and by EntryState.
constexpr auto kFarHeadings =
    std::to_array<std::string_view>({"Group", "Sub Group", "WHBF", "Ports", "LID", "Static Port", "Lid State"});
constexpr auto kStateWords = std::to_array<std::string_view>({"Static", "Bounded", "Free", "HBF"});

bool is_word(std::string_view word, std::string_view wanted) {
  return word.size() == wanted.size() && strncasecmp(word.data(), wanted.data(), word.size()) == 0;
}

/// "Lid State" starts as "LID" does, so the longer ones are tried first.
std::optional<FarColumn> take_heading(Cursor& cursor) {
  for (std::size_t i = kFarHeadings.size(); i-- > 0;) {
    Cursor ahead = cursor;
    const auto comes_next = [&](std::string_view word) { return is_word(ahead.word(), word); };
    if (!std::ranges::all_of(split(kFarHeadings[i], " "), comes_next)) continue;
    cursor = ahead;
    return static_cast<FarColumn>(i);
  }
  return {};
}

std::uint64_t take_far_number(const LineScanner& scanner, std::string_view word, std::uint64_t most,
                              std::string_view what) {
  std::uint64_t number = 0;
  const char* const last = word.data() + word.size();
  const auto [end, error] = starts_with_0x(word) ? std::from_chars(word.data() + 2, last, number, 16)
                                                 : std::from_chars(word.data(), last, number);
  if (error != std::errc() || end != last || number > most)
    scanner.fail_expecting(fmt::format("{} from 0 to {}", what, most));
  return number;
}

Lid take_far_lid(const LineScanner& scanner, std::string_view word) {
  if (!starts_with_0x(word)) scanner.fail_expecting("a LID such as 0x0001");
  return Lid(take_far_number(scanner, word, kMaxUnicastLid, "a LID"));
}

EntryState take_state(const LineScanner& scanner, std::string_view word) {
  const auto* const found = std::ranges::find_if(kStateWords, [&](std::string_view one) { return is_word(word, one); });
  if (found == kStateWords.end()) scanner.fail_expecting("the state Static, Bounded, Free or HBF");
  return static_cast<EntryState>(found - kStateWords.begin());
}

}  // namespace

FarColumns::FarColumns(const LineScanner& scanner, std::initializer_list<FarColumn> needed,
                       std::initializer_list<FarColumn> allowed) {
  for (Cursor cursor(scanner.line()); !cursor.at_end();) {
    const std::string_view rest = cursor.rest();
    const std::optional column = take_heading(cursor);
    const bool fits = column && std::ranges::count(needed, *column) + std::ranges::count(allowed, *column) > 0 &&
                      std::ranges::count(columns_, *column) + std::ranges::count(columns_, FarColumn::kPorts) == 0;
    if (!fits) scanner.fail(fmt::format("the column {} is not known here", excerpt(rest)), kFarCure);
    columns_.push_back(*column);
  }
  for (const FarColumn column : needed) {
    if (std::ranges::count(columns_, column) == 0)
      scanner.fail_expecting(fmt::format("the column \"{}\"", kFarHeadings[static_cast<std::size_t>(column)]));
  }
}

FarColumns FarColumns::of_groups(const LineScanner& scanner) {
  using enum FarColumn;
  return {scanner, {kGroup, kPorts}, {kSubGroup, kWeight}};
}

FarColumns FarColumns::of_entries(const LineScanner& scanner) {
  using enum FarColumn;
  return {scanner, {kLid, kStaticPort, kState, kGroup}, {}};
}

FarRow FarColumns::read(const LineScanner& scanner) const {
  FarRow row;
  Cursor cursor(scanner.line());
  const auto number = [&](std::uint64_t most, std::string_view what) {
    return take_far_number(scanner, cursor.word(), most, what);
  };
  for (const FarColumn column : columns_) {
    switch (column) {
      case FarColumn::kGroup: row.group = static_cast<std::uint16_t>(number(UINT16_MAX, "a group")); break;
      case FarColumn::kSubGroup: number(UINT16_MAX, "a sub-group"); break;
      case FarColumn::kWeight: number(UINT16_MAX, "a weight"); break;
      case FarColumn::kLid: row.lid = take_far_lid(scanner, cursor.word()); break;
      case FarColumn::kStaticPort: row.static_port = PortNumber(number(PortNumber().index(), "a port")); break;
      case FarColumn::kState: row.state = take_state(scanner, cursor.word()); break;
      case FarColumn::kPorts:
        for (const std::string_view port : split(cursor.rest(), ", \t"))
          row.ports.add(PortNumber(take_far_number(scanner, port, kMaxPorts, "ports")));
        return row;
    }
  }
  if (!cursor.at_end()) scanner.fail_expecting(fmt::format("no more than {}", counted(columns_.size(), "value")));
  return row;
}

}  // namespace ibweave::formats
