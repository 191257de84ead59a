// Lines that land in a capture but are no part of its format: prompts, titles, progress and the tools' complaints.
#pragma once

#include <string>

#include "formats/line_scanner.h"
#include "support/error.h"

namespace ibweave {

/// Passes over such lines with a warning. Progress lines come in thousands and errors once for each switch, so
/// only the first of a run gets one.
class StrayLines {
 public:
  explicit StrayLines(Warnings& warnings) : warnings_(warnings) {}

  /// Throws InputError after so many that the input can be no capture.
  void ignore(const LineScanner& scanner, bool quietly = false);

 private:
  Warnings& warnings_;
  std::string last_error_;
  std::size_t count_ = 0;
  bool progress_seen_ = false;
};

}  // namespace ibweave
