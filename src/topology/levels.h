// Finds the levels of a fat tree from its wiring alone, however damaged or irregular it is.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "fabric/switch_graph.h"

namespace ibweave {

struct Levels {
  IdVector<Vertex, std::size_t> of;  ///< 0 for leaves
  std::size_t count = 0;
  std::size_t sideways_cables = 0;  ///< between switches of one level
  std::size_t hosts_above_leaves = 0;
};

/// Nothing if the graph, which must be connected, is no tree. O(channels).
std::optional<Levels> find_levels(const SwitchGraph& graph);

/// The levels that follow from these top switches, or nothing if they do not make a tree.
std::optional<Levels> levels_below(const SwitchGraph& graph, std::span<const Vertex> roots);

/// Whether the switches of each level agree in the number and rate of their cables to each neighbour above and below,
/// with no sideways cables and no hosts above the leaves. Leaves may differ in their hosts.
bool is_evenly_wired(const SwitchGraph& graph, const Levels& levels);

}  // namespace ibweave
