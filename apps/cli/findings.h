// Text that several commands print about routes.
#pragma once

#include <string>

#include "analysis/flows.h"
#include "api/words.h"

namespace ibweave::cli {

/// "every host reaches every host", and what limits that promise.
std::string describe_reach(const Fabric& fabric, const verify::Verification& verification, verify::Traffic traffic);

/// Prints the failing pairs by cause, with the worst places of each, and the credit loop step by step.
void print_faults(const Fabric& fabric, const verify::TrafficReport& report);

/// `"a" to "b", "a" to "c", and 7 more`.
std::string list_examples(const Fabric& fabric, const analysis::FlowTally& flows);

}  // namespace ibweave::cli
