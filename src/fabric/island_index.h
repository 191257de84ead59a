#pragma once

#include <cstddef>
#include <vector>

#include "fabric/switch_graph.h"

namespace ibweave::inline fabric {

/// Which switches cables join, and how many hosts each such island has.
class IslandIndex {
 public:
  explicit IslandIndex(const Fabric& fabric)
      : island_of_(number_islands(fabric, find_islands(fabric))), hosts_(fabric.switches().size()) {
    for (const EndpointId host : fabric.hosts_in_every_plane()) {
      if (const SwitchId home = fabric.endpoint(host).home; home.valid()) ++hosts_[island_of_[home]];
    }
  }

  [[nodiscard]] bool joins(SwitchId a, SwitchId b) const { return island_of_[a] == island_of_[b]; }
  [[nodiscard]] std::size_t hosts_in_island_of(SwitchId id) const { return hosts_[island_of_[id]]; }

 private:
  IdVector<SwitchId, std::size_t> island_of_;
  std::vector<std::size_t> hosts_;
};

}  // namespace ibweave::inline fabric
