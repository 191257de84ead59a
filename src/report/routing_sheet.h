// All that the report page shows of one routing, so that the tables need not be kept.
#pragma once

#include <string>
#include <vector>

#include "analysis/score/score.h"
#include "report/packed_routes.h"
#include "verify/verify.h"

namespace ibweave::report {

struct RoutingSheet {
  std::string name;
  verify::Verification verification;
  analysis::Score score;  ///< without the patterns that need an order of ranks
  bool has_path_sls = false;
  bool is_adaptive = false;
  std::vector<std::string> remarks;  ///< why the verdict is not "safe"; safe to print
  std::string caveat;                ///< why the figures of `score` mislead, if they do
  PackedRoutes routes;

  [[nodiscard]] verify::Verdict verdict() const { return verification.verdict(verify::Traffic::kBetweenHosts); }
};

/// `routings` share the page's room for tables.
RoutingSheet make_routing_sheet(const Fabric& fabric, std::string name, const Routing& routing, std::size_t routings,
                                const verify::VerifyOptions& options);

}  // namespace ibweave::report
