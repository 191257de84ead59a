// What ibdiagnet's files show of adaptive routing.
#pragma once

#include <string>

#include "fabric/capture.h"
#include "formats/text/line_scanner.h"

namespace ibweave::formats {

/// For a line of ibdiagnet2.db_csv that is in none of the fabric's own sections. Passes over the section that it
/// starts, if any, and notes what that shows: AR_INFO has a row for each switch that routes adaptively.
void pass_section(LineScanner& scanner, Capture& found);

/// For a .far or .db_csv file; false for any other. Throws InputError.
bool shows_adaptive_routing(const std::string& path);

}  // namespace ibweave::formats
