// Most entries that a failed cable breaks are used by no other switch and no host. Those are mended by a look at the
// neighbours, in O(degree x hops), without reading the LID's whole tree.
#pragma once

#include "engines/repair/repair_state.h"
#include "engines/search/dijkstra.h"

namespace ibweave::engines {

/// Whether only the switch's own packets, or packets for a LID that is no host's, use its entry.
bool is_lone_entry(const RepairState& state, Vertex v, Lid lid);

/// Gives a lone entry the cheapest safe way; false if there is none. Only in one lane, when the routes of all other
/// switches arrive and their dependencies are in the graph.
bool mend_lone_entry(RepairState& state, Dijkstra<>& dijkstra, Vertex v, Lid lid, float hop_cost);

}  // namespace ibweave::engines
