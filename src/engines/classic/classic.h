// OpenSM 3.3.23's routing engines, with the tables that they give in a first sweep on a little-endian machine.
//
// As there, every CA port is a "host", aggregation nodes included, and nothing here promises a safe result.
#pragma once

#include <cstdint>

#include "engines/request.h"

namespace ibweave::engines {

enum class ClassicEngine : std::uint8_t { kMinhop, kDor, kUpdn, kDnup, kFtree, kLash };

/// Also builds the groups' trees, as OpenSM would after this engine.
EngineResult route_classic(ClassicEngine engine, const Fabric& fabric, const Request& request);

template <ClassicEngine kEngine>
EngineResult run_classic(const Fabric& fabric, const Request& request) {
  return route_classic(kEngine, fabric, request);
}

}  // namespace ibweave::engines
