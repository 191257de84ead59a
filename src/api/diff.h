// What new tables change, and whether switches can take them under traffic.
#pragma once

#include "analysis/diff.h"
#include "api/context.h"
#include "api/json.h"

namespace ibweave::api {

struct DiffRequest {
  verify::Assumed assumed;
};

struct DiffResult : analysis::RoutingDiff {
  const Fabric& fabric;
  verify::Verification verification;  ///< of the new tables
  verify::Transition transition;      ///< for all the traffic that those are safe for

  /// Whether gaps in the files keep the comparison from being complete.
  [[nodiscard]] bool leaves_doubt() const {
    return total.unknown_entries > 0 || transition.verdict == verify::Verdict::kUnproven;
  }
};

DiffResult diff(const Fabric& fabric, const Routing& before, const Routing& after, const DiffRequest& request = {},
                const Context& context = {});
Json to_json(const DiffResult& result);

}  // namespace ibweave::api
