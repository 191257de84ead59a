// A buffer order for a dragonfly (Kim, Dally, Scott and Abts), whose shortest routes take a local cable, a global one
// and a local one again.
//
// Where the first hop has lane 0 to itself, it is enough that global channels come before local ones. The escape tree's
// inner channels lie around the global ones, in Up*/Down* order.
#pragma once

#include "deadlock/turn_rules.h"
#include "topology/neighbours.h"

namespace ibweave::engines {

/// `tree` must be breadth first. The order allows its turns.
deadlock::BufferOrder group_order(const SwitchGraph& graph, const topology::Parts& groups,
                                  const deadlock::EscapeTree& tree, std::size_t lanes);

}  // namespace ibweave::engines
