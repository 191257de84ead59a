// Finds the levels that a fat tree was meant to have, however damaged, part-filled or irregular it is.
//
// A few guesses at the leaves are each carried up through the wiring, and the least odd result is taken. One without
// sideways cables wins unless it puts many hosts above the leaves, as where two clusters are joined at their spines.
#pragma once

#include <optional>
#include <span>

#include "topology/neighbours.h"

namespace ibweave::topology {

using LevelOf = IdVector<Vertex, std::size_t>;

struct Levels {
  LevelOf of;  ///< 0 for leaves
  std::size_t count = 0;
  /// A small switch that is plugged into leaves counts one level up, though nothing passes through it.
  IdVector<Vertex, bool> is_on_the_side;
  std::size_t sideways_cables = 0;  ///< between switches of one level
  std::size_t skipping_cables = 0;  ///< between levels that are not adjacent
  std::size_t hosts_above_leaves = 0;

  [[nodiscard]] std::size_t misfit_cables() const { return sideways_cables + skipping_cables; }
  [[nodiscard]] bool is_root(Vertex v) const { return of[v] + 1 == count && !is_on_the_side[v]; }
};

/// Nothing if the graph, which must be connected, is no tree. O(channels) on regular trees, O(turns) at worst.
std::optional<Levels> find_levels(const SwitchGraph& graph);

/// The levels that follow from these top switches, or nothing if they do not make a tree.
std::optional<Levels> levels_below(const SwitchGraph& graph, std::span<const Vertex> roots);

/// The parts that the cables among levels `low` to `high` really hold together: pods below a level, and planes above
/// it. A stray sideways cable would join what it should not, so these count only at the top, where they are how a
/// dragonfly+ is built. Routes, bounds and link tests go by these parts, since they must reckon with any other stray
/// cable. The blocks of tree/tiers.h overlook it, which is why there are both.
Parts parts_between(const SwitchGraph& graph, const Levels& levels, std::size_t low, std::size_t high);

/// Whether the switches of each level agree in the number and rate of their cables to each neighbour above and below,
/// with no misfit cables and no hosts above the leaves. Leaves may differ in their hosts.
bool is_evenly_wired(const SwitchGraph& graph, const Levels& levels);

}  // namespace ibweave::topology
