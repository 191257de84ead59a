// OpenSM's input files, which share one syntax: a GUID a line, then any arguments.
#pragma once

#include <functional>
#include <string_view>

#include "fabric/ids.h"
#include "formats/line_scanner.h"

namespace ibweave {

/// Calls `visit(guid, arguments)` with the scanner at each such line. As in OpenSM, digits without 0x are decimal.
void read_guid_list(LineScanner& scanner, const std::function<void(Guid, std::string_view)>& visit);

}  // namespace ibweave
