#pragma once

#include <string>

#include "fabric/fabric.h"

namespace ibweave::cli {

/// "54 switches, 648 hosts, 1,296 cables", and anything rarer that the fabric has.
std::string describe_counts(const Fabric& fabric);

}  // namespace ibweave::cli
