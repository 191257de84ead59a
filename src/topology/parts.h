// The parts of a tree that its cables really hold together: pods below a level, and planes above it. Routes, bounds and
// link tests go by these, since they must reckon with a stray cable. The blocks of tree/tiers.h overlook
// it, which is why there are both.
#pragma once

#include "topology/levels.h"
#include "topology/neighbours.h"

namespace ibweave::topology {

/// The parts that the cables among levels `low` to `high` hold together. A stray sideways cable would join what it
/// should not, so these count only at the top, where they are how a dragonfly+ is built.
Parts parts_between(const SwitchGraph& graph, const Levels& levels, std::size_t low, std::size_t high);

}  // namespace ibweave::topology
