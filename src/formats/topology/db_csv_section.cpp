#include "formats/topology/db_csv_section.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "formats/text/cursor.h"
#include "formats/topology/cable_list.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

/// Quotes inside text are not escaped, so text ends at a quote before a comma, or with `greedy` at the last quote.
std::size_t closing_quote(std::string_view row, bool greedy) {
  const std::size_t before_comma = greedy ? std::string_view::npos : row.find("\",", 1);
  return before_comma == std::string_view::npos ? row.rfind('"') : before_comma;
}

}  // namespace

DbCsvSection::DbCsvSection(LineScanner& scanner, std::string_view name) : scanner_(scanner), name_(name) {
  if (!advance()) scanner_.fail_expecting("the names of the columns");
  split_row(false);
  columns_.assign(fields_.begin(), fields_.end());
}

bool DbCsvSection::next() {
  if (!advance()) return false;
  if (scanner_.line().starts_with('"')) scanner_.join_broken_quote();
  split_row(false);
  if (fields_.size() != columns_.size()) split_row(true);
  if (fields_.size() != columns_.size()) scanner_.fail_expecting(counted(columns_.size(), "value"));
  return true;
}

std::string_view DbCsvSection::text(std::string_view column) const {
  const auto same_letter = [](unsigned char a, unsigned char b) {
    return a == b || std::tolower(a) == std::tolower(b);
  };
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (columns_[i].size() == column.size() && std::ranges::equal(columns_[i], column, same_letter)) return fields_[i];
  }
  return {};
}

std::optional<std::uint64_t> DbCsvSection::number(std::string_view column) const {
  const std::string_view value = text(column);
  if (value.empty() || value == "N/A") return std::nullopt;
  const std::optional parsed = parse_hex_or_decimal(value);
  if (!parsed) scanner_.fail_expecting(fmt::format("a number as {}", column));
  return parsed;
}

std::uint64_t DbCsvSection::required(std::string_view column) const {
  const std::optional value = number(column);
  if (!value) scanner_.fail(fmt::format("this {} row has no {}", name_, column), "run ibdiagnet again");
  return *value;
}

bool DbCsvSection::advance() {
  if (!scanner_.next_data() || scanner_.line().starts_with("START_")) {
    scanner_.fail(fmt::format("the file is incomplete: END_{} is missing", name_), kCutShortCure);
  }
  return !scanner_.line().starts_with("END_");
}

void DbCsvSection::split_row(bool greedy) {
  constexpr std::size_t kMostColumns = 1000;
  std::string_view row = scanner_.line();
  fields_.clear();
  for (bool more = true; more && fields_.size() < kMostColumns;) {
    // Most counters are one digit.
    if (row.size() > 1 && row[1] == ',' && row[0] >= '0' && row[0] <= '9') {
      fields_.emplace_back(row.data(), 1);
      row.remove_prefix(2);
      continue;
    }
    row = Cursor(row).rest();
    const std::size_t close = row.starts_with('"') ? closing_quote(row, greedy) : 0;
    const bool quoted = close > 0;
    const std::size_t comma = row.find(',', close);
    fields_.push_back(quoted ? row.substr(1, close - 1) : trim(row.substr(0, comma)));
    more = comma != std::string_view::npos;
    row.remove_prefix(more ? comma + 1 : 0);
  }
}

}  // namespace ibweave::formats
