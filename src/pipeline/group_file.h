// The list of multicast groups that `route --mcast` takes.
#pragma once

#include <vector>

#include "engines/multicast/group.h"
#include "formats/text/line_scanner.h"

namespace ibweave::pipeline {

/// The group called "all" of every host.
engines::MulticastGroup group_of_all_hosts(const Fabric& fabric);

/// Reads lines of `NAME HOSTS [sl=N]`, where HOSTS is a host list or `all`. MLIDs follow the order of the lines.
std::vector<engines::MulticastGroup> read_multicast_groups(const Fabric& fabric, formats::LineScanner& scanner,
                                                           Warnings& warnings);

}  // namespace ibweave::pipeline
