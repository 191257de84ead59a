#pragma once

#include <vector>

#include "formats/text/line_scanner.h"
#include "tables/routing.h"

namespace ibweave::formats {

/// Reads an .mcfdbs file, which is empty when nobody has joined a group. It gives no SLs, so all trees have SL 0.
std::vector<MulticastTree> read_multicast(const Fabric& fabric, LineScanner& scanner, Warnings& warnings);

}  // namespace ibweave::formats
