// The entry lines of one switch's table.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "formats/tables/entry_runs.h"
#include "formats/tables/lid_map.h"
#include "formats/text/line_scanner.h"

namespace ibweave::formats {

/// Reads `0x0004 001 # … portguid 0x…`, `0x0004 001 : (… portguid 0x…)` and the `0x0004 : 001 …` of .fdbs files.
class LftEntries {
 public:
  explicit LftEntries(LidMap& lids);

  void start_file() { ahead_.start_file(); }
  void start_table();

  enum class Result : std::uint8_t {
    kTaken,
    kCut,            ///< the last line of the file stops too early to be trusted
    kContradiction,  ///< the LID already has another port, and now has none
  };

  /// Takes the scanner's current line.
  Result read_line(const LineScanner& scanner);
  /// Takes as many lines after it as are plainly entries, far faster.
  void read_runs(LineScanner& scanner);

  /// By the LIDs of the file, up to the highest one listed.
  [[nodiscard]] std::span<const PortNumber> ports() const { return std::span(ports_).first(end_); }
  /// dump_fts and ibroute print a block that they could not read from what their buffer holds, which at first is zeros.
  /// The sign is an entry for LID 0. Forgets those blocks, and returns whether the sign is there.
  bool forget_unread_blocks();
  [[nodiscard]] std::size_t routed() const;
  [[nodiscard]] bool in_rising_order() const { return rising_; }

 private:
  LidMap& lids_;
  std::vector<PortNumber> ports_;
  std::size_t end_ = 0;
  bool rising_ = true;
  std::size_t tables_ = 0;
  KnownEntries known_;
  RunsAhead ahead_;
};

}  // namespace ibweave::formats
