#pragma once

#include <vector>

#include "fabric/fabric.h"

namespace ibweave::inline fabric {

/// In rising order.
inline std::vector<Lid> lids_in_use(const Fabric& fabric) {
  std::vector<Lid> lids = IdRange<Lid>(1, fabric.top_lid().index() + 1).to_vector();
  std::erase_if(lids, [&](Lid lid) { return !fabric.owner(lid).valid(); });
  return lids;
}

}  // namespace ibweave::inline fabric
