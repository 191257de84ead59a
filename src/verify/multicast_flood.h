// Follows a multicast tree from each of its members.
#pragma once

#include <functional>
#include <optional>

#include "verify/dependencies.h"
#include "verify/switch_model.h"

namespace ibweave::verify {

/// Calls `wait(held buffer, next hop)` for every wait that the group's packets cause, and returns the first thing that
/// is wrong with the tree. The members are the endpoints that the tree's ports lead to.
std::optional<MulticastFault> flood(const SwitchModel& model, const MulticastTree& tree, LaneUse& use,
                                    const std::function<void(Buffer, const Hop&)>& wait);

}  // namespace ibweave::verify
