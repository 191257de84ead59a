// A link test needs its flows to keep to the static routes, which on an adaptive fabric they may not.
#pragma once

#include <optional>
#include <string>

#include "tables/routing.h"

namespace ibweave::linktest {

struct StaticFlows {
  bool is_certain = true;  ///< that flows on these SLs keep to the static routes, as far as the files tell
  std::optional<Sl> sl;    ///< if not, one on which they would
  std::string text;        ///< why, or what to do; empty unless the files show adaptive routing
};

/// `sls` are those of the test's flows.
StaticFlows judge_static_flows(const Fabric& fabric, const Routing& routing, const PathSls& sls);

}  // namespace ibweave::linktest
