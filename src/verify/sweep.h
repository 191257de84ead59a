// The thorough way to judge unicast routes: every sender to every LID, with each failure's cause.
#pragma once

#include <span>

#include "verify/dependencies.h"
#include "verify/senders.h"
#include "verify/switch_model.h"

namespace ibweave {

/// Adds the faults to `verification` and the waits to `dependencies`.
void sweep(const SwitchModel& model, const Senders& senders, const Control& control, Dependencies& dependencies,
           LaneUse& use, Verification& verification);

/// Names a packet of `traffic` for each wait of a cycle.
std::vector<LoopStep> explain_cycle(const SwitchModel& model, const Senders& senders, Traffic traffic,
                                    std::span<const Buffer> cycle);

}  // namespace ibweave
