// What kind of network a connected graph is.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "topology/grid.h"
#include "topology/levels.h"

namespace ibweave::topology {

/// At most one member is set.
struct Shape {
  std::optional<Levels> levels;
  std::optional<Grid> grid;
};

Shape find_shape(const SwitchGraph& graph);

/// For each switch, the first of its group. Empty unless the graph is a dragonfly.
IdVector<Vertex, Vertex> find_dragonfly_groups(const SwitchGraph& graph);

/// One of: switch, tree, line, ring, mesh, torus, hypercube, clique, hyperx, dragonfly, other.
std::string_view kind_of(const SwitchGraph& graph, const Shape& shape);

/// "a fat tree of 3 levels", "a 6x6x6 torus".
std::string describe(const SwitchGraph& graph, const Shape& shape);

}  // namespace ibweave::topology
