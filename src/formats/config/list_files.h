// Files that list nodes line by line: by GUID, or by Slurm host list.
#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "fabric/ids.h"
#include "formats/text/line_scanner.h"

namespace ibweave::formats {

/// For OpenSM's input files, which share one syntax: a GUID a line, then any arguments.
/// Calls `visit(guid, arguments)` with the scanner at each such line. As in OpenSM, digits without 0x are decimal.
/// A line that starts with no number is an error, unless there is a `visit_name` to take it.
void read_guid_list(LineScanner& scanner, const std::function<void(Guid, std::string_view)>& visit,
                    const std::function<void(std::string_view)>& visit_name = {});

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
