#pragma once

#include <map>
#include <vector>

#include "topology/grid.h"

namespace ibweave {

/// A place on each axis, cliques included.
using GridPoint = std::vector<std::size_t>;

/// Empty if two switches would share a point, or one would lie outside the grid.
std::map<GridPoint, Vertex> place_switches(const SwitchGraph& graph, const Grid& grid);

}  // namespace ibweave
