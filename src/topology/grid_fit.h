// The second step of recognising a grid: a point for each switch that damage has left in no square.
//
// Such switches are tried in the free points next to their neighbours. A ring may also be closed by nothing but their
// cables, so each line is tried as a ring too. The smallest grid that explains the cables is taken.
#pragma once

#include <vector>

#include "topology/grid.h"

namespace ibweave::topology {

/// Signed while a line's ends are not known yet.
using Coordinates = std::vector<int>;

struct GridSketch {
  std::vector<Axis> axes;                ///< without positions
  IdVector<Vertex, Coordinates> points;  ///< each from 0; empty for a switch that has none
};

/// Gives the switches without a point one of their own, where there is room. Lines may grow or become rings.
GridSketch complete_sketch(const SwitchGraph& graph, const GridSketch& sketch);

/// The one axis on which two points differ, if they are neighbours on it. Otherwise Grid::kOffAxis.
std::size_t axis_between(const std::vector<Axis>& axes, const Coordinates& a, const Coordinates& b);

struct GridSize {
  double switches = 1;
  double cables = 0;  ///< parallel ones count once
};

GridSize size_when_whole(const std::vector<Axis>& axes);

}  // namespace ibweave::topology
