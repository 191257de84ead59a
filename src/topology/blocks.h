#pragma once

#include "topology/tiers.h"

namespace ibweave::topology {

/// The blocks between `level` and the next. Needs all of `tiers` but its stages.
TreeStage find_blocks(const Tiers& tiers, std::size_t level);

}  // namespace ibweave::topology
