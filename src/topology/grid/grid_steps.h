// The steps of find_grid(), which factors a damaged Cartesian product of lines, rings and cliques.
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

/// Which channels run along one axis, and which of them the same way. Opposite sides of a square are parallel, and the
/// sides of a triangle share an axis. That sorts the cables into slices. Slices that meet at the corner of a square
/// belong to different axes, and the others are merged. Nothing if the squares contradict each other.
std::optional<GridDirections> find_grid_directions(const SwitchGraph& graph);

/// Signed while a line's ends are not known yet.
using Coordinates = std::vector<int>;

struct GridSketch {
  std::vector<Axis> axes;                ///< without positions
  IdVector<Vertex, Coordinates> points;  ///< each from 0; empty for a switch that has none
};

/// Gives a point to each switch that damage has left in no square, where there is room. Such switches are tried in the
/// free points next to their neighbours. A ring may also be closed by nothing but their cables, so each line is tried
/// as a ring too. The smallest grid that explains the cables is taken.
GridSketch complete_sketch(const SwitchGraph& graph, const GridSketch& sketch);

/// The one axis on which two points differ, if they are neighbours on it. Otherwise Grid::kOffAxis.
std::size_t axis_between(const std::vector<Axis>& axes, const Coordinates& a, const Coordinates& b);

struct GridSize {
  double switches = 1;
  double cables = 0;  ///< parallel ones count once
};

GridSize size_when_whole(const std::vector<Axis>& axes);

}  // namespace ibweave::topology
