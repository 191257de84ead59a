// Recognises meshes, tori, hypercubes and HyperX from the wiring alone, whatever the port numbers and with some cables
// or switches missing. This is the factoring of a Cartesian product by its squares, made to tolerate damage. No two
// switches get the same point.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "fabric/switch_graph.h"

namespace ibweave::topology {

enum class AxisKind : std::uint8_t { kLine, kRing, kClique };

struct Axis {
  AxisKind kind = AxisKind::kLine;
  std::size_t size = 0;
  /// From 0 to size - 1 along a line or ring; empty for a clique, whose switches have no order.
  IdVector<Vertex, std::size_t> position;
};

/// A place on each axis, cliques included.
using GridPoint = std::vector<std::size_t>;

/// A ring of four is two axes of size 2, which is the same graph, and a ring of three is a clique.
struct Grid {
  static constexpr std::size_t kOffAxis = SIZE_MAX;

  std::vector<Axis> axes;                  ///< the longest first
  IdVector<Channel, std::size_t> axis_of;  ///< kOffAxis for a stray cable
  std::map<GridPoint, Vertex> at;  ///< lacks any switch that only hangs on the grid, or whose point is not clear
};

/// Nothing if the graph, which must be connected, is no grid. O(turns).
std::optional<Grid> find_grid(const SwitchGraph& graph);

}  // namespace ibweave::topology
