// What kind of network a connected graph is.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "topology/grid.h"
#include "topology/levels.h"
#include "topology/neighbours.h"

namespace ibweave::topology {

/// At most one member is set.
struct Shape {
  std::optional<Levels> levels;
  std::optional<Grid> grid;
};

Shape find_shape(const SwitchGraph& graph);

/// Empty unless the graph is a dragonfly. O(turns).
Parts find_dragonfly_groups(const SwitchGraph& graph);

enum class ShapeKind : std::uint8_t {
  kSwitch,
  kTree,
  kLine,
  kRing,
  kMesh,
  kTorus,
  kHypercube,
  kClique,
  kHyperX,
  kDragonfly,
  kOther
};

ShapeKind shape_kind(const SwitchGraph& graph, const Shape& shape);
/// The word in JSON, which never changes.
std::string_view to_string(ShapeKind kind);

/// "a fat tree of 3 levels", "a 6x6x6 torus".
std::string describe(const SwitchGraph& graph, const Shape& shape);

}  // namespace ibweave::topology
