#pragma once

#include <string>

#include "fabric/fabric.h"

namespace ibweave::cli {

/// "54 switches, 648 hosts, 1,296 cables", and anything rarer that the fabric has.
std::string describe_counts(const Fabric& fabric);

/// Ordered, and without routers.
inline std::size_t host_pairs(const Fabric& fabric) { return fabric.hosts().size() * (fabric.hosts().size() - 1); }

}  // namespace ibweave::cli
