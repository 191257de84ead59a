// One wrong cable misleads a search from the leaves: from a leaf to a core, it makes a spine of the core.
#pragma once

#include "topology/levels.h"
#include "topology/neighbours.h"

namespace ibweave::topology {

/// Moves each switch that has a misfit cable to the level where it has the fewest. False if none moved.
bool settle(const SwitchGraph& graph, const Neighbours& neighbours, LevelOf& level_of);

}  // namespace ibweave::topology
