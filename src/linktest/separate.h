// Adds stages until each link has a signature of its own: the set of flows that cross it.
//
// Links of one signature form a class, and a new flow splits each class of which it crosses a part: partition
// refinement. Stages are filled greedily with the flows that part the most pairs of links, starting from the shifts
// that suit a tree. Every new stage splits some class, so this ends. A try at a split costs up to one flow search for
// each link of the class.
#pragma once

#include <vector>

#include "linktest/schedule.h"

namespace ibweave::linktest {

/// The schedule must cover `wanted`. Returns the sets of links that every possible flow crosses together or not at all,
/// if they hold a wanted link.
std::vector<std::vector<PortId>> separate_links(const FlowCensus& census, const LinkSet& wanted, Schedule& schedule);

}  // namespace ibweave::linktest
