// Reads forwarding tables: opensm-lfts.dump, the output of ibroute and dump_fts, and .fdbs files.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/tables/lft_entries.h"
#include "formats/tables/lid_map.h"
#include "formats/text/line_scanner.h"
#include "formats/text/stray_lines.h"
#include "tables/routing.h"

namespace ibweave::formats {

/// Whether `line` starts a switch's table.
bool is_lft_heading(std::string_view line);
bool is_fdbs_heading(std::string_view line);

/// Collects the tables of one or more files. Memory does not grow with their text.
class LftReader {
 public:
  LftReader(const Fabric& fabric, LidMap& lids, Warnings& warnings);

  /// Throws InputError if the file holds no table.
  void read(LineScanner& scanner);

  /// `name` stands for all the files. Adds a gap for each table that is cut short, and one for those missing.
  ForwardingTables finish(std::string_view name, Provenance& provenance) &&;

 private:
  struct Heading {
    Location where;
    Guid guid{};
    SwitchId id;  // none if the fabric lacks it
    bool is_fdbs = false;
    bool from_switch = false;  // read by ibroute or dump_fts
    std::size_t first_lid = 0;
    std::optional<std::size_t> top_lid;  // given only by the tools that also write a closing line
  };
  enum class Ending : std::uint8_t { kClosingLine, kNextHeading, kEndOfFile, kCut, kGarbled };

  void read_lines(LineScanner& scanner);
  [[noreturn]] void refuse_entry(const LineScanner& scanner, bool after_tables);
  void read_entry(LineScanner& scanner);
  void open_table(const LineScanner& scanner);
  void read_closing_line(const LineScanner& scanner);
  [[nodiscard]] bool is_whole(const Heading& heading, Ending ending) const;
  bool lacks_top_lid(const Heading& heading);
  void close_table(Ending ending, const Location& where);
  void store(const Heading& heading, Lid first_unknown);

  const Fabric& fabric_;
  LidMap& lids_;
  Warnings& warnings_;
  StrayLines strays_;
  ForwardingTables tables_;
  LftEntries entries_;
  std::optional<Heading> open_;
  std::size_t headings_ = 0;
  std::size_t previous_end_ = 0;            // of the table before this one in the file
  IdVector<SwitchId, std::string> origin_;  // empty until a table is read
  IdVector<SwitchId, std::string> gap_;
  std::vector<std::string> file_gaps_;
  bool any_from_switch_ = false;
  std::string first_stranger_;
  std::size_t strangers_ = 0;
  bool told_of_top_lid_ = false;
};

}  // namespace ibweave::formats
