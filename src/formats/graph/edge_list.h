// An edge list: a cable a line, as two switch names. Any two words look like that, so a file counts as one only if all
// its lines do, and no other format has claimed it.
#pragma once

#include <optional>
#include <string>

#include "formats/graph/plain_graph.h"
#include "formats/text/line_scanner.h"

namespace ibweave::formats {

class EdgeList {
 public:
  /// Takes the scanner's line, which need not be a cable.
  void add(const LineScanner& scanner);

  [[nodiscard]] bool empty() const { return cable_lines_ + other_lines_ == 0; }
  [[nodiscard]] bool is_whole() const { return cable_lines_ > 0 && other_lines_ == 0; }
  /// Whether it seems meant as one, in spite of some lines.
  [[nodiscard]] bool is_likely() const { return cable_lines_ > 0 && cable_lines_ >= other_lines_; }
  /// As a graph does, but not a list of pairs such as hosts and their LIDs.
  [[nodiscard]] bool repeats_a_name() const;

  /// Throws InputError at the first line that is no cable. The origins refer to the scanner.
  PlainGraph finish(Warnings& warnings) &&;

 private:
  void drop_heading();

  PlainGraph graph_;
  std::size_t cable_lines_ = 0;
  std::size_t other_lines_ = 0;
  std::optional<InputError> first_error_;
};

}  // namespace ibweave::formats
