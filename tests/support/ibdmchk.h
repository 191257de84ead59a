// The verdict of ibutils' ibdmchk, as a second opinion.
#pragma once

#include <cstdint>
#include <string>

#include "fabric/fabric.h"
#include "tables/forwarding_tables.h"
#include "testing/process.h"

namespace ibweave::test {

enum class IbdmchkVerdict : std::uint8_t { kNone, kSafe, kCreditLoop, kMissingPaths, kBadMulticast };

struct IbdmchkResult {
  IbdmchkVerdict verdict = IbdmchkVerdict::kNone;
  std::string output;
};

/// Runs ibdmchk with `arguments`. It is "safe" only without a warning, and after a scan of all pairs of CA ports.
IbdmchkResult run_ibdmchk(const Fabric& fabric, const Arguments& arguments);

/// Writes the fabric and its tables for ibdmchk, and runs it. `more` may hold -a, -c FILE, -d FILE, -M and -m FILE.
/// ibdmchk knows no routers, and checks only the first LID of a port.
IbdmchkResult run_ibdmchk(const Fabric& fabric, const ForwardingTables& tables, const Arguments& more = {});

}  // namespace ibweave::test
