// Reads ibdiagnet2.far: each switch's groups of ports, and each entry's static port, state and group.
//
// No real file has been seen. The layout is what other projects' parsers expect, so whatever is strange is refused.
#pragma once

#include "formats/text/line_scanner.h"
#include "tables/routing.h"

namespace ibweave::formats {

/// Whether `line` starts one of the two parts of a switch's block.
bool is_far_heading(std::string_view line);

/// The result has tables, groups and a provenance. A switch's table is partial if it lacks rows, and wholly unknown if
/// the switch is missing or has several private tables. Throws InputError.
Routing read_far(const Fabric& fabric, LineScanner& scanner, Warnings& warnings);

}  // namespace ibweave::formats
