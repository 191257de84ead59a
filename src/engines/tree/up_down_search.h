// Grows trees along the shortest allowed routes of a tree, or by any other way up.
//
// Two leaves that share a line card by one cable have one shortest path, and all their routes would crowd onto it. So a
// switch that must climb may take any uplink that the switch order allows.
//
// What is allowed does not depend on the choices made, and is acyclic. So this needs no Dijkstra: one pass in
// topological order does, in O(channels) and several times faster, over a list of channels that the hosts of one switch
// share.
#pragma once

#include "engines/search/tree_search.h"
#include "engines/tree/allowed_hops.h"

namespace ibweave::engines {

/// The searches refer to the arguments.
SearchFactory up_down_searches(const SwitchGraph& graph, const topology::Levels& levels, const SwitchOrder& order,
                               const AllowedHops& allowed);

}  // namespace ibweave::engines
