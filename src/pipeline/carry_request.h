#pragma once

#include "pipeline/route.h"

namespace ibweave::pipeline {

/// A request for fabric `before`, as it applies to `after`: what it names is found by GUID, or left out if it is gone.
/// Old tables and multicast groups are left behind.
RouteRequest carry_request(const Fabric& before, const RouteRequest& request, const Fabric& after);

}  // namespace ibweave::pipeline
