// The two kinds of tables in ibdiagnet2.far, whose columns are found by their headings.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "formats/text/line_scanner.h"
#include "tables/adaptive_groups.h"

namespace ibweave::formats {

enum class FarColumn : std::uint8_t { kGroup, kSubGroup, kWeight, kPorts, kLid, kStaticPort, kState };

/// The fields of the columns that a table lacks stay as they are here.
struct FarRow {
  std::uint16_t group = 0;
  PortSet ports;
  Lid lid;
  PortNumber static_port;
  EntryState state = EntryState::kStatic;
};

class FarColumns {
 public:
  FarColumns() = default;
  /// From the scanner's line. These throw InputError, also for a column that is unknown.
  static FarColumns of_groups(const LineScanner& scanner);
  static FarColumns of_entries(const LineScanner& scanner);

  [[nodiscard]] bool empty() const { return columns_.empty(); }
  [[nodiscard]] FarColumn last() const { return columns_.back(); }
  [[nodiscard]] FarRow read(const LineScanner& scanner) const;

 private:
  FarColumns(const LineScanner& scanner, std::initializer_list<FarColumn> needed,
             std::initializer_list<FarColumn> allowed);

  std::vector<FarColumn> columns_;
};

inline constexpr std::string_view kFarCure =
    "no real .far file was to hand when this reader was written, so please report this layout; for the static routes, "
    "give the output of dump_fts with --assume static";

}  // namespace ibweave::formats
