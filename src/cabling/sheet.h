// Rows of cells, from CSV text or an xlsx workbook.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "support/error.h"

namespace ibweave::cabling {

/// A file as it is, and all parts of a workbook unpacked.
inline constexpr std::size_t kMaxSheetBytes = std::size_t{256} << 20;
inline constexpr std::size_t kMaxColumns = 16'384;

/// The cells have no blanks at either end, and live until the visit ends. False stops the reading of this sheet.
using RowVisitor = std::function<bool(std::span<const std::string> cells, const Location& where)>;

/// Rows that are empty are left out. A row's line is the one that it starts on.
void read_csv(std::string_view text, char separator, std::string_view file, const RowVisitor& visit);

/// The cell in CSV, such that a spreadsheet takes it as text and never as a formula.
std::string csv_cell(std::string_view text);
/// Takes off the apostrophe that csv_cell() may have put first.
std::string_view without_formula_guard(std::string_view cell);

/// 1 for "A" and 27 for "AA"; 0 for what is no column.
std::size_t column_number(std::string_view letters);

inline bool is_zip(std::string_view bytes) { return bytes.starts_with("PK\x03\x04"); }

/// Calls `start_sheet` with "file[sheet]" before the rows of each sheet, and locates them in the name that it returns.
/// A formula gives its last result, and a date its serial number.
void read_workbook(std::string_view bytes, std::string_view file,
                   const std::function<std::string_view(std::string)>& start_sheet, const RowVisitor& visit);

}  // namespace ibweave::cabling
