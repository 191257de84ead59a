// Where each switch stands in its island's shape.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fabric/fabric.h"

namespace ibweave {

struct Place {
  std::size_t island = 0;            ///< 0 is the largest
  std::optional<std::size_t> level;  ///< in a tree; 0 for leaves
  bool is_root = false;
  std::vector<std::size_t> coordinates;  ///< in a mesh or torus
};

struct Places {
  IdVector<SwitchId, Place> of;
  std::string shape;  ///< of the largest island, in words
};

Places find_places(const Fabric& fabric);

}  // namespace ibweave
