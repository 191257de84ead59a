// Gives each switch a level, working outwards from some leaves.
//
// Distance from the leaves is not the level. Whatever has no hosts below it is first reached from above: an empty leaf
// or line card, a whole empty pod, a line card with nothing but storage. So at each step the switches just reached are
// sorted into groups of twins, which have much the same neighbours, and each group is judged to stand above those
// neighbours or to hang below them. What lies beyond a group that hangs goes on downwards.
#pragma once

#include <optional>
#include <span>

#include "topology/chassis_map.h"
#include "topology/leaves.h"
#include "topology/levels.h"

namespace ibweave::topology {

/// Follows only the cables in `neighbours`. Nothing if they do not reach every switch, or if the levels would zigzag.
std::optional<LevelOf> climb_from(const SwitchGraph& graph, const Neighbours& neighbours, const LeafSigns& signs,
                                  const ChassisMap& chassis, std::span<const Vertex> leaves);

}  // namespace ibweave::topology
