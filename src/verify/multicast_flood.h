// Follows a multicast tree from each of its members, by depth-first search. O(ports of the tree * lanes) if it is
// sound.
#pragma once

#include <functional>
#include <optional>

#include "verify/dependencies.h"

namespace ibweave::verify {

/// Calls `depend(held buffer, next hop)` for every channel dependency that the group's packets cause, and returns the
/// first thing that is wrong with the tree. The members are the endpoints that the tree's ports lead to.
std::optional<MulticastFault> flood(const SwitchModel& model, const MulticastTree& tree, LaneUse& use,
                                    const std::function<void(Buffer, const Hop&)>& depend);

}  // namespace ibweave::verify
