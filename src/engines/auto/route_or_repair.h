#pragma once

#include "engines/request.h"

namespace ibweave::engines {

/// The whole of auto: fresh routes, or a repair of the old ones, and then the multicast trees. It never refuses.
EngineResult route_or_repair(const Fabric& fabric, const Request& request);

}  // namespace ibweave::engines
