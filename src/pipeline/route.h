// Runs an engine, then the verifier.
#pragma once

#include <string>
#include <vector>

#include "engines/auto/auto_engine.h"
#include "pipeline/verified_routing.h"
#include "support/control.h"

namespace ibweave {

struct RouteRequest {
  AutoOptions auto_options;
  Control control;
};

struct RouteResult {
  std::string engine;
  std::vector<std::string> notes;
  VerifiedRouting verified;
  double route_seconds = 0;
  double verify_seconds = 0;
};

RouteResult route(const Fabric& fabric, const RouteRequest& request);

}  // namespace ibweave
