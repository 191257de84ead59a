// The verifier's findings in words.
#pragma once

#include <span>
#include <string>

#include "verify/verify.h"

namespace ibweave::cli {

/// "dead end".
std::string_view name_of(Fate fate);
/// "dead_end": the word in JSON, which never changes.
std::string_view key_of(Fate fate);

/// "12 pairs: dead end at "leaf3", which has no entry; for example "a" to "b" (LID 7)".
std::string describe(const Fabric& fabric, const Fault& fault);
std::string describe(const Fabric& fabric, const MulticastFault& fault);

/// Prints the failing pairs by cause, with the worst places of each, and the credit loop step by step.
void print_faults(const Fabric& fabric, const TrafficReport& report);

}  // namespace ibweave::cli
