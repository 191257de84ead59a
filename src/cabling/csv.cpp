#include <algorithm>
#include <utility>
#include <vector>

#include <csv.h>
#include <fmt/core.h>

#include "cabling/sheet.h"
#include "support/text.h"

namespace ibweave::cabling {
namespace {

/// Whether a spreadsheet would take it for a formula, a number or a date, or our reader for a comment or a guard.
bool needs_a_guard(std::string_view text) {
  const bool is_numeric =
      text.find_first_of("0123456789") == 0 && text.find_first_not_of("0123456789eE.-/:") == std::string_view::npos;
  return is_numeric || text.find_first_of("=+-@#'") == 0;
}

/// libcsv, fed a line at a time so that each row has its place.
class CsvParser {
 public:
  explicit CsvParser(char separator) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
  }
  CsvParser(const CsvParser&) = delete;
  CsvParser& operator=(const CsvParser&) = delete;
  ~CsvParser() { csv_free(&parser_); }

  /// Returns whether the line ends a row.
  bool feed(std::string_view line) {
    if (is_at_row_start_) count_ = 0;
    is_at_row_start_ = false;
    csv_parse(&parser_, line.data(), line.size(), take_cell, end_row, this);
    return is_at_row_start_;
  }

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::span<const std::string> cells() const { return std::span(cells_).first(count_); }

 private:
  static void take_cell(void* text, std::size_t size, void* self) {
    CsvParser& parser = *static_cast<CsvParser*>(self);
    if (parser.count_++ >= kMaxColumns) return;
    if (parser.cells_.size() < parser.count_) parser.cells_.emplace_back();
    parser.cells_[parser.count_ - 1] = trim({static_cast<const char*>(text), size});
  }
  static void end_row(int /*terminator*/, void* self) { static_cast<CsvParser*>(self)->is_at_row_start_ = true; }

  csv_parser parser_{};
  std::vector<std::string> cells_;
  std::size_t count_ = 0;
  bool is_at_row_start_ = true;
};

}  // namespace

void read_csv(std::string_view text, char separator, std::string_view file, const RowVisitor& visit) {
  CsvParser parser(separator);
  std::size_t first_line = 0;   // of the row that is open
  std::size_t width = 0;        // of the last row
  std::size_t whole_lines = 0;  // of the open row, that have as many cells by themselves
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size() - 1);  // to libcsv, either ends a row
    const std::string_view line = text.substr(0, end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
    text.remove_prefix(line.size());
    if (first_line == 0 && trim(line).empty()) continue;
    if (first_line == 0) first_line = number;
    if (width >= 4 && static_cast<std::size_t>(std::ranges::count(line, separator)) + 1 >= width && ++whole_lines > 1)
      throw InputError({file, first_line}, "a quote in this row takes in the rows below", "close or remove it");
    if (!parser.feed(line) && (!text.empty() || !parser.feed("\n"))) continue;
    const Location where{file, std::exchange(first_line, 0)};
    width = parser.count();
    whole_lines = 0;
    if (parser.count() > kMaxColumns)
      throw InputError(where, fmt::format("the row has over {} cells", with_commas(kMaxColumns)), "check the file");
    if (!visit(parser.cells(), where)) return;
  }
  if (first_line > 0) throw InputError({file, first_line}, "a quote in this row is never closed", "close or remove it");
}

std::string csv_cell(std::string_view text) {
  std::string guarded = (needs_a_guard(trim(text)) ? "'" : "") + printable(trim(text));
  if (guarded.find_first_of(",;|\"") == std::string::npos) return guarded;
  std::string quoted(csv_write(nullptr, 0, guarded.data(), guarded.size()), '\0');
  csv_write(quoted.data(), quoted.size(), guarded.data(), guarded.size());
  return quoted;
}

std::string_view without_formula_guard(std::string_view cell) {
  return cell.starts_with('\'') && needs_a_guard(cell.substr(1)) ? cell.substr(1) : cell;
}

}  // namespace ibweave::cabling
