// A tree as it was meant to be, whatever a few wrong cables suggest: who stands above whom, in which pods and planes.
#pragma once

#include <vector>

#include "topology/levels.h"
#include "topology/neighbours.h"

namespace ibweave::topology {

/// Switches of two adjacent levels that belong together: a pod's leaves and spines, or a plane's spines and cores.
struct TreeBlock {
  std::vector<Vertex> lower;
  std::vector<Vertex> upper;
};

/// How one level is cabled to the next. A switch without a cable between the two is in no block.
struct TreeStage {
  std::vector<TreeBlock> blocks;
  /// Cables went wherever there was room, so none is out of place. Otherwise a block is meant to be joined each to
  /// each.
  bool is_loose = false;
};

struct Tiers {
  Levels levels;                             ///< a switch on the side is in none of the lists below
  std::vector<std::vector<Vertex>> members;  ///< of each level, by name
  Neighbours above;
  Neighbours below;
  std::vector<TreeStage> stages;  ///< by the lower level
  /// In a dragonfly+, the tree that each switch belongs to: sideways cables join the trees. Otherwise empty.
  Parts group;

  [[nodiscard]] std::size_t level(Vertex v) const { return levels.of[v]; }
  [[nodiscard]] bool leads_up(Vertex from, Vertex to) const {
    return level(from) + 1 == level(to) && !levels.is_on_the_side[to];
  }
  [[nodiscard]] bool is_uplink(const SwitchGraph& graph, Channel c, std::size_t from_level) const {
    return level(graph.from(c)) == from_level && leads_up(graph.from(c), graph.to(c));
  }
};

/// O(turns).
Tiers arrange_tiers(const SwitchGraph& graph, const Levels& levels);

}  // namespace ibweave::topology
