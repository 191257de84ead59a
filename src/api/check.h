// Proves any subnet manager's tables safe, or finds why they are not.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/group_findings.h"
#include "api/context.h"
#include "api/json.h"

namespace ibweave::api {

struct CheckRequest {
  verify::Assumed assumed;
  std::string expected;  ///< a set of hosts, or a number of host ports, that must be there
  bool all = false;      ///< judge the traffic to and from switches too
};

/// What matters about a routing that has path SLs.
struct PathSlFindings {
  verify::Verification on_sl0;
  std::uint64_t asymmetric_pairs = 0;
};

struct CheckResult {
  const Fabric& fabric;
  verify::Traffic judged = verify::Traffic::kBetweenHosts;
  std::size_t multicast_groups = 0;
  std::vector<std::string> gaps;  ///< in the files of the routing
  verify::Verification verification;
  std::optional<PathSlFindings> path_sls;
  bool is_adaptive = false;  ///< whether groups were judged
  std::vector<analysis::GroupFinding> odd_groups;
  std::vector<std::string> missing_hosts;
  /// How far the fabric falls short of the hosts that were expected, by name or by number.
  std::size_t hosts_short = 0;
  double read_seconds = 0;  ///< the caller may add the time that it took to load
  double verify_seconds = 0;

  [[nodiscard]] verify::Verdict verdict() const {
    return worse(verification.verdict(judged), verify::verdict_of(hosts_short > 0, false));
  }
};

CheckResult check(const Fabric& fabric, const Routing& routing, const CheckRequest& request = {},
                  const Context& context = {});
Json to_json(const CheckResult& result);
/// "group 3 of "leaf1" holds port 9, without a cable".
std::string describe(const Fabric& fabric, const analysis::GroupFinding& finding);

}  // namespace ibweave::api
