// Lines that land in a capture but are no part of its format: prompts, titles, progress and the tools' complaints.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/text/line_scanner.h"
#include "support/error.h"

namespace ibweave::formats {

/// Passes over such lines with a warning. Progress lines come in thousands and errors once for each switch, so
/// only the first of a run gets one.
class StrayLines {
 public:
  explicit StrayLines(Warnings& warnings) : warnings_(warnings), earlier_warnings_(warnings) {}

  /// Throws InputError after so many that the input can be no capture.
  void ignore(const LineScanner& scanner, bool quietly = false);

  /// For a reader of several files, before each.
  void start_file();

  /// For lines that have turned out to be data.
  void take_back_warnings() { warnings_ = earlier_warnings_; }

  /// For a file that has turned out to be of another kind. Takes back the warnings about it, and throws an InputError
  /// that says what it `lacks` and what it seems to be instead.
  [[noreturn]] void refuse_file(const LineScanner& scanner, std::string_view lacks, std::string_view cure);
  /// Whether refuse_file() could name the kind.
  [[nodiscard]] bool show_a_known_kind() const;

 private:
  Warnings& warnings_;
  Warnings earlier_warnings_;
  std::vector<std::string> first_lines_;
  std::vector<std::size_t> first_line_numbers_;
  std::string last_error_;
  std::size_t count_ = 0;
  bool progress_seen_ = false;
};

}  // namespace ibweave::formats
