#pragma once

#include "fabric/switch_graph.h"

namespace ibweave::topology {

/// Which switches of a graph are chips of one director. It only decides what the wiring leaves open, since many files
/// do not say.
class ChassisMap {
 public:
  explicit ChassisMap(const SwitchGraph& graph);

  [[nodiscard]] bool joins(Vertex a, Vertex b) const {
    return first_chip_[a].valid() && first_chip_[a] == first_chip_[b];
  }

 private:
  IdVector<Vertex, SwitchId> first_chip_;
};

}  // namespace ibweave::topology
