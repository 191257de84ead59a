// Judges the unicast routes from every sender to every LID, and gives each failure its cause.
#pragma once

#include "verify/dependencies.h"

namespace ibweave::verify {

/// Adds the routes' channel dependencies to those of multicast, their lanes to `use`, and the faults and credit loops
/// to `verification`. O(LIDs * senders), or where the row proof leaves no doubt, O(LIDs * switches) in its quick steps.
void judge_unicast(const SwitchModel& model, const Control& control, DependencyGraph& dependencies, LaneUse& use,
                   Verification& verification);

}  // namespace ibweave::verify
