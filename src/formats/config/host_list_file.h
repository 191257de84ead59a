// Files that name nodes by Slurm host lists.
#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "formats/text/line_scanner.h"

namespace ibweave::formats {

/// A few bytes of host list can stand for a whole fabric, so a file's names are counted against a limit.
class NameCount {
 public:
  /// Fails at the scanner's line if `more` are too many.
  void add(std::size_t more, const LineScanner& scanner);

 private:
  std::size_t names_ = 0;
};

using HostListVisitor = std::function<void(std::string_view list, const Location& where)>;

/// Visits each line that is neither blank nor a `#` comment. There must be one.
void read_host_lists(LineScanner& scanner, const HostListVisitor& visit);

}  // namespace ibweave::formats
