#pragma once

#include "live/subnet_router.h"
#include "opensm_api.h"

namespace ibweave::opensm {

/// The subnet as OpenSM has just discovered it, less the links between switches that it marks as unhealthy.
live::Discovery read_subnet(osm_subn_t& subnet, Warnings& warnings);

}  // namespace ibweave::opensm
