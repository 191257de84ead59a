// ibdiagnet prints a node's description as it is, so one that holds a line break spreads a record over several lines.
#pragma once

#include <string_view>

#include "formats/text/line_scanner.h"

namespace ibweave::formats {

/// Makes one line of the current one, which stops inside a description, and those that follow. `end_in` gives the place
/// in a line at which a description ends that began above, or npos. Line breaks become blanks, except at its end.
/// Fails at the current line, naming what was `expected`, unless that end comes within a description's 64 bytes.
void join_broken_description(LineScanner& scanner, std::size_t (*end_in)(std::string_view), std::string_view expected);

/// The same for a description in double quotes, if the line has just one of them from `start` on.
void join_broken_quote(LineScanner& scanner, std::size_t start = 0);

}  // namespace ibweave::formats
