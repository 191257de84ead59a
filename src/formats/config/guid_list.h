// OpenSM's input files, which share one syntax: a GUID a line, then any arguments.
#pragma once

#include <functional>
#include <string_view>

#include "fabric/ids.h"
#include "formats/text/line_scanner.h"

namespace ibweave::formats {

/// Calls `visit(guid, arguments)` with the scanner at each such line. As in OpenSM, digits without 0x are decimal.
/// A line that starts with no number is an error, unless there is a `visit_name` to take it.
void read_guid_list(LineScanner& scanner, const std::function<void(Guid, std::string_view)>& visit,
                    const std::function<void(std::string_view)>& visit_name = {});

}  // namespace ibweave::formats
