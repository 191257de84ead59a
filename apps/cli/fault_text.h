// The verifier's findings in words.
#pragma once

#include <string>

#include "verify/verify.h"

namespace ibweave::cli {

/// "dead_end": the word in JSON, which never changes.
std::string_view key_of(verify::Fate fate);

/// "dead port at "leaf3" port 7". The switch and its entry may each be none.
std::string describe(const Fabric& fabric, verify::Fate fate, SwitchId where, PortNumber entry);

/// "12 pairs: dead end at "leaf3"; for example "a" to "b" (LID 7)".
std::string describe(const Fabric& fabric, const verify::Fault& fault);

/// "every host reaches every host", and what limits that promise.
std::string describe_reach(const Fabric& fabric, const verify::Verification& verification, verify::Traffic traffic);
/// "no cables join 12 host pairs".
std::string describe_disconnected(const Fabric& fabric, const verify::Verification& verification);

std::string describe(const Fabric& fabric, const verify::MulticastFault& fault);

/// Prints the failing pairs by cause, with the worst places of each, and the credit loop step by step.
void print_faults(const Fabric& fabric, const verify::TrafficReport& report);

}  // namespace ibweave::cli
