// A reliable connection sends on one SL in both directions, so a pair that is given two cannot keep to both.
#pragma once

#include <cstdint>

#include "fabric/fabric.h"
#include "tables/lanes.h"

namespace ibweave::verify {

/// The unordered pairs of hosts whose SL differs by direction, between their first LIDs, or second ones, and so on.
std::uint64_t count_asymmetric_pairs(const Fabric& fabric, const PathSls& sls);

}  // namespace ibweave::verify
