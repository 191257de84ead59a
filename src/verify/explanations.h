// Gives the faults that have been found their causes.
#pragma once

#include "verify/dependencies.h"
#include "verify/senders.h"

namespace ibweave::verify {

/// Adds a short credit loop to each report that has one, with a packet for each of its steps.
void explain_loops(const SwitchModel& model, const Senders& senders, const DependencyGraph& dependencies,
                   Verification& verification);

/// Adds their choices to the faults of an adaptive routing.
void explain_faults(const SwitchModel& model, Verification& verification);

}  // namespace ibweave::verify
