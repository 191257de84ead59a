// Where each switch stands in its island's shape.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fabric/fabric.h"

namespace ibweave::topology {

struct Place {
  std::size_t island = 0;            ///< 0 is the largest
  std::optional<std::size_t> level;  ///< in a tree; 0 for leaves
  bool is_root = false;
  /// Shared by the leaves and spines of a pod, the cores of a plane, or a dragonfly's group. Otherwise 0.
  std::size_t pod = 0;
  std::vector<std::size_t> coordinates;  ///< in a mesh, torus or HyperX
};

struct Places {
  IdVector<SwitchId, Place> of;
  std::string shape;  ///< of the largest island, in words
};

Places find_places(const Fabric& fabric);

}  // namespace ibweave::topology
