// The fast way through table text. Tools print entries in fixed columns with rising LIDs, and every switch repeats
// the same comment for a LID. So a run of entries is compared with lines that were parsed before, and not parsed again.
// Whatever a run takes, LftEntries would take line by line with the same result.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fabric/ids.h"
#include "formats/text/byte_source.h"
#include "support/parallel.h"

namespace ibweave::formats {

struct EntryRun {
  std::size_t bytes = 0;
  std::size_t lines = 0;
  std::size_t first_lid = 0;
  std::size_t end_lid = 0;  ///< one past the last
};

/// The last line that each LID had, less its port.
class KnownEntries {
 public:
  /// For a sound entry, with its indentation and without its newline. One in other columns is not kept.
  void remember(Lid lid, std::string_view line);
  void forget_comments();

  /// Takes the entries at the start of `text` whose LIDs rise from `least_lid`, and sets `ports` for those LIDs. No
  /// line that it takes starts at or after `limit`, or within a few bytes of the end.
  EntryRun scan(std::string_view text, std::size_t limit, std::size_t least_lid, std::span<std::uint8_t> ports) const;

 private:
  struct Line {
    std::uint64_t head = 0;  // up to the port
    std::uint32_t tail_offset = 0;
    std::uint16_t tail_size = 0;  // after the port, with the newline; 0 if unknown
    Lid lid{0};
  };

  /// `0x0004 001`, the same with a comment, and `0x0004 : 001 …`.
  enum class Form : std::uint8_t { kBare, kCommented, kFdbs };

  template <Form kForm>
  EntryRun scan_form(std::string_view text, std::size_t limit, std::size_t least_lid, std::uint8_t* ports) const;
  /// Takes whole groups of bare lines from `first` on, with vector instructions. Returns the number of lines.
  std::size_t scan_groups(std::string_view text, const Line* first, std::uint8_t* ports) const;
  /// Null unless the line starts as a known one.
  [[nodiscard]] const Line* find(const char* line, bool is_fdbs) const;

  // In the order in which they came, so that the next is nearly always the one wanted. The first and last are unused.
  std::vector<Line> lines_ = std::vector<Line>(2);
  std::vector<std::uint16_t> line_of_ = std::vector<std::uint16_t>(kMaxUnicastLid + 1);
  std::string tails_;
  std::vector<std::uint16_t> commented_;  // the lines that have had a tail
  std::string bare_text_;                 // `0x0004 000` and a newline for each line but the first and last
  std::size_t rising_lines_ = 0;          // how many of those, from the start, have rising LIDs
};

/// Finds the runs in the next part of a file on all threads, so that its reader can leap over them.
class RunsAhead {
 public:
  struct Found {
    std::size_t offset = 0;
    EntryRun run;
    const std::uint8_t* ports = nullptr;  ///< from the run's first LID to its last
  };

  RunsAhead();

  /// The first run known to start at or after `offset`, which must not fall from call to call; or null.
  const Found* next(const InputFile& file, std::size_t offset, const KnownEntries& known);

  /// Forgets the runs found so far, without searching their part of the file again.
  void discard() { block_ = blocks_in_use_; }
  void start_file();

 private:
  struct alignas(64) Block {
    std::vector<Found> runs;
    std::vector<std::uint8_t> ports;
  };
  struct Scratch {
    std::vector<char> text;
    std::vector<std::uint8_t> ports;  // by LID; all 255 between runs
  };

  void search(const InputFile& file, std::size_t offset, const KnownEntries& known);
  void search_block(const InputFile& file, std::size_t offset, bool starts_line, const KnownEntries& known,
                    Block& block);

  PerThread<Scratch> scratch_;
  std::vector<Block> blocks_;
  std::size_t blocks_in_use_ = 0;
  std::size_t searched_to_ = 0;
  std::size_t block_ = 0;
  std::size_t run_ = 0;
};

}  // namespace ibweave::formats
