#pragma once

#include <vector>

#include "formats/tables/lid_map.h"
#include "formats/text/line_scanner.h"

namespace ibweave::formats {

/// opensm-ftree-ca-order.dump. A LID that is no host's, such as DUMMY's, makes an empty place.
std::vector<EndpointId> read_host_order(const Fabric& fabric, const LidMap& lids, LineScanner& scanner,
                                        Warnings& warnings);

}  // namespace ibweave::formats
