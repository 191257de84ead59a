// The levels and blocks that a tree was meant to have, whatever a few wrong cables suggest.
#pragma once

#include <optional>
#include <vector>

#include "fabric/switch_graph.h"

namespace ibweave {

struct Tiers {
  IdVector<Vertex, std::size_t> level;       ///< 0 for leaves
  std::vector<std::vector<Vertex>> members;  ///< of each level, by name
  /// Each neighbour one level up or down, once.
  IdVector<Vertex, std::vector<Vertex>> above;
  IdVector<Vertex, std::vector<Vertex>> below;
  /// In a dragonfly+, the tree that each switch belongs to: sideways cables join the trees. Otherwise empty.
  IdVector<Vertex, Vertex> group;
};

/// Nothing if the graph, which must be connected, is no tree.
std::optional<Tiers> find_tiers(const SwitchGraph& graph);

/// Switches of two adjacent levels that are meant to be joined each to each: a pod's leaves and spines, or a plane's
/// spines and cores.
struct TreeBlock {
  std::vector<Vertex> lower;
  std::vector<Vertex> upper;
};

/// The blocks between `level` and the next. A switch without a cable between the two is in none.
std::vector<TreeBlock> find_blocks(const SwitchGraph& graph, const Tiers& tiers, std::size_t level);

}  // namespace ibweave
