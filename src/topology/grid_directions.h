// The first step of recognising a grid: which channels run along one axis, and which of them the same way.
//
// Opposite sides of a square are parallel, and the sides of a triangle share an axis. That sorts the cables into
// slices. Slices that meet at the corner of a square belong to different axes, and the others are merged.
#pragma once

#include <optional>
#include <vector>

#include "graph/disjoint_sets.h"
#include "topology/grid.h"

namespace ibweave::topology {

struct GridDirections {
  /// Grid::kOffAxis for a cable that is in no square, or in one that could lie either way.
  IdVector<Channel, std::size_t> axis_of;
  std::vector<bool> has_triangles;  ///< by axis
  /// Sets of channels that point the same way. Meaningless on an axis with triangles.
  DisjointSets<Channel> aligned;
};

/// Nothing if the squares contradict each other.
std::optional<GridDirections> find_grid_directions(const SwitchGraph& graph);

}  // namespace ibweave::topology
