// All that the report page shows of one routing, so that the tables need not be kept.
#pragma once

#include <string>
#include <vector>

#include "analysis/score/score.h"
#include "verify/verify.h"

namespace ibweave::report {

struct RoutingSheet {
  std::string name;
  verify::Verification verification;
  analysis::Score score;  ///< without the patterns that need an order of ranks
  bool has_path_sls = false;
  bool is_adaptive = false;
  std::vector<std::string> remarks;  ///< why the verdict is not "safe"; safe to print
  /// For each switch, its port for each of hosts_by_name(), as zlib and then Base64. Empty if that is too much.
  /// With groups, the low bytes of each entry's place in `port_sets` follow, and then the high bytes.
  std::string packed_tables;
  std::vector<PortSet> port_sets;

  [[nodiscard]] verify::Verdict verdict() const { return verification.verdict(verify::Traffic::kBetweenHosts); }
};

/// `routings` share the page's room for tables.
RoutingSheet make_routing_sheet(const Fabric& fabric, std::string name, const Routing& routing, std::size_t routings,
                                const verify::VerifyOptions& options);

}  // namespace ibweave::report
