// One section of ibdiagnet2.db_csv: START_NAME, a row of column names, rows of values and END_NAME.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text/line_scanner.h"

namespace ibweave::formats {

/// Columns are found by name in any letter case.
class DbCsvSection {
 public:
  /// The scanner stands on the START line. `name` must outlive this.
  DbCsvSection(LineScanner& scanner, std::string_view name);

  /// False after the last row.
  bool next();

  [[nodiscard]] std::span<const std::string> columns() const { return columns_; }
  [[nodiscard]] std::string_view text(std::size_t column) const { return fields_[column]; }
  /// Empty if the column is missing.
  [[nodiscard]] std::string_view text(std::string_view column) const;
  /// Nothing if the column or its value is missing.
  [[nodiscard]] std::optional<std::uint64_t> number(std::string_view column) const;
  [[nodiscard]] std::uint64_t required(std::string_view column) const;

 private:
  bool advance();
  void split_row(bool greedy);

  LineScanner& scanner_;
  std::string_view name_;
  std::vector<std::string> columns_;
  std::vector<std::string_view> fields_;
};

}  // namespace ibweave::formats
