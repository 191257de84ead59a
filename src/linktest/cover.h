// Covers links with flows in few stages.
//
// A tree with even tables needs one stage: each pod sends to the next. Otherwise stages are filled as in greedy set
// cover, the links that fewest flows use first. Then the last stage is dropped, and a local search tries to fit its
// links into the others: it forces a flow in, throws out those in its way, and raises the weight of links that keep
// being left uncovered. No link ever has two flows in a stage. A stage costs one flow search for each uncovered link,
// and the local search one for each of a bounded number of moves.
#pragma once

#include <algorithm>

#include "linktest/schedule.h"

namespace ibweave::linktest {

/// No plan covers `wanted` in fewer stages. Some flow must use each of these links.
std::size_t stage_bound(const FlowCensus& census, const LinkSet& wanted);

Schedule cover_links(const FlowCensus& census, const LinkSet& wanted);

/// How long to search for a link that `failures` stages have had no room for. In the end there is no limit to speak of.
inline std::size_t tries_after(std::size_t failures) {
  return std::size_t{256} << std::min<std::size_t>(2 * failures, 24);
}

}  // namespace ibweave::linktest
