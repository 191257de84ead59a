// Multicast trees that cannot close a credit loop with auto's unicast routes, or with each other.
//
// Any part of the routing's escape tree is safe. With several groups in a routing of one lane, a group gets a tree of
// shortest paths from a central switch instead, over the cables with the fewest groups, if its turns leave the channel
// dependency graph acyclic. That graph includes the escape tree, so groups that are joined later stay safe too.
#pragma once

#include <span>

#include "engines/engine.h"
#include "engines/multicast/group.h"
#include "fabric/builder.h"
#include "support/control.h"

namespace ibweave::engines {

/// The solution must have an escape tree. What is promised holds for SL 0, and with one lane for every SL.
void add_safe_multicast_trees(const Fabric& fabric, std::span<const MulticastGroup> groups, const Equipment& avoid,
                              const Control& control, Solution& solution);

}  // namespace ibweave::engines
