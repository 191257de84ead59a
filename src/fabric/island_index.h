// Forwards to Fabric::islands().
#pragma once

#include "fabric/switch_graph.h"

namespace ibweave::inline fabric {

struct IslandIndex {
  const Fabric& fabric;
  explicit IslandIndex(const Fabric& whole) : fabric(whole) {}
  [[nodiscard]] std::size_t hosts_in_island_of(SwitchId id) const {
    return fabric.islands().hosts[fabric.islands().of[id]];
  }
};

}  // namespace ibweave::inline fabric
