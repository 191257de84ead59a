// GraphML, by pugixml.
#pragma once

#include <string_view>

#include "formats/graph/plain_graph.h"
#include "formats/text/line_scanner.h"

namespace ibweave::formats {

bool opens_graphml(std::string_view line, std::string_view following);
/// The origins refer to the scanner.
PlainGraph read_graphml(LineScanner& scanner);

}  // namespace ibweave::formats
