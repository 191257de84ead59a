// What `check` tells the user.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/tables/routing_files.h"
#include "verify/verify.h"

namespace ibweave::cli {

/// What matters about a routing that has path SLs.
struct PathSlFindings {
  verify::Verification on_sl0;
  std::uint64_t asymmetric_pairs = 0;
};

struct CheckSummary {
  const Fabric& fabric;
  const formats::LoadedRouting& loaded;
  verify::Traffic judged = verify::Traffic::kBetweenHosts;
  verify::Verification verification;
  std::optional<PathSlFindings> path_sls;
  std::vector<std::string> missing_hosts;
  /// How far the fabric falls short of the hosts that were expected, by name or by number.
  std::size_t hosts_short = 0;
  double read_seconds = 0;
  double verify_seconds = 0;

  [[nodiscard]] verify::Verdict verdict() const {
    return hosts_short > 0 ? verify::Verdict::kUnsafe : verification.verdict(judged);
  }
};

/// Warnings go to standard error in either form.
void print_check_summary(const CheckSummary& summary, bool as_json);

}  // namespace ibweave::cli
