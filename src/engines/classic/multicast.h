// OpenSM's multicast trees: from the most central switch, always by the lowest best port. Groups are not spread, and
// nothing keeps their turns from closing a credit loop with the unicast routes.
#pragma once

#include <span>
#include <variant>
#include <vector>

#include "engines/classic/min_hop_tables.h"
#include "engines/engine.h"
#include "engines/multicast/group.h"

namespace ibweave::engines {

/// Refuses where OpenSM would leave members out.
std::variant<std::vector<MulticastTree>, Refusal> classic_multicast_trees(const Fabric& fabric,
                                                                          const MinHopTables& min_hops,
                                                                          std::span<const MulticastGroup> groups);

}  // namespace ibweave::engines
