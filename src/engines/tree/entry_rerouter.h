// Reroutes a tree's destination entry by entry: each switch with hosts in turn is placed on its cheapest path.
//
// All entries start from the cheapest tree by load, which takes O(channels) to find. An entry that another source's
// path uses is pinned. At any other, the switch takes the choice that is cheapest if the switches after it keep their
// entries, which is a rollout in Bertsekas's sense: O(choices x hops). A channel costs the load of other destinations,
// a steep term for all its load, and the flows that this source would meet there in its shifts. It costs less where
// routes to this destination run already, since those never compete.
//
// The choices do not depend on each other and are acyclic, so this needs neither Dijkstra nor a search for cycles.
#pragma once

#include "engines/search/rerouter.h"
#include "engines/tree/up_down_choices.h"

namespace ibweave::engines {

enum class Placement : std::uint8_t {
  kAllAtOnce,  ///< all keep the cheapest tree, which is far quicker, but blind to their own weight and to shifts
  kOneByOne
};

/// They refer to `rule`.
RerouterFactory entry_rerouters(const UpDownRule& rule, Placement placement = Placement::kOneByOne);

}  // namespace ibweave::engines
