#pragma once

#include "live/discovery.h"
#include "opensm_api.h"

namespace ibweave::opensm {

/// Which links between switches count.
enum class Links : std::uint8_t {
  kHealthy,  ///< as OpenSM marks them
  kActive,   ///< and only those of them that are active already
};

/// The subnet as OpenSM has just discovered it.
live::Discovery read_subnet(osm_subn_t& subnet, Links links, Warnings& warnings);

}  // namespace ibweave::opensm
