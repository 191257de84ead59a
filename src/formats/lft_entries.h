// The entry lines of one switch's table: nearly all the bytes of a dump, so the place where speed counts.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/lid_map.h"
#include "formats/line_scanner.h"

namespace ibweave {

/// Reads `0x0004 001 # … portguid 0x…`, `0x0004 001 : (… portguid 0x…)` and the `0x0004 : 001 …` of .fdbs files.
class LftEntries {
 public:
  explicit LftEntries(LidMap& lids);

  /// Forgets the table so far.
  void clear();

  enum class Result : std::uint8_t {
    kTaken,
    kCut,            ///< the last line of the file stops too early to be trusted
    kContradiction,  ///< the LID already has another port, and now has none
  };

  /// Takes the scanner's current line, and as many after it as are plainly entries.
  Result read(LineScanner& scanner);

  /// By the LIDs of the file, up to the highest one listed.
  [[nodiscard]] std::span<const PortNumber> ports() const { return std::span(ports_).first(end_); }
  [[nodiscard]] std::size_t routed() const;
  [[nodiscard]] bool in_rising_order() const { return rising_; }

 private:
  /// Where `comments_` holds what last followed the port in an entry for some LID, newline included.
  struct Comment {
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
  };

  Result read_line(const LineScanner& scanner);
  void read_comment(Lid lid, std::string_view comment);
  template <bool kIsFdbs>
  void read_run(LineScanner& scanner);

  LidMap& lids_;
  std::vector<PortNumber> ports_;
  std::size_t end_ = 0;
  bool rising_ = true;
  bool is_fdbs_ = false;
  std::vector<Comment> comment_of_;
  std::string comments_;
};

}  // namespace ibweave
