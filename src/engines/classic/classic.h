// OpenSM 3.3.23's routing engines, with the tables that they give in a first sweep on a little-endian machine.
//
// As there, every CA port is a "host", aggregation nodes included, and nothing here promises a safe result.
#pragma once

#include <cstdint>
#include <span>

#include "engines/classic/options.h"
#include "engines/engine.h"
#include "engines/multicast/group.h"
#include "support/control.h"

namespace ibweave::engines {

enum class ClassicEngine : std::uint8_t { kMinhop, kDor, kUpdn, kDnup, kFtree, kLash };

/// Also builds a tree for each of `groups`, as OpenSM would after this engine.
EngineResult route_classic(ClassicEngine engine, const Fabric& fabric, const ClassicOptions& options,
                           std::span<const MulticastGroup> groups = {}, const Control& control = {});

}  // namespace ibweave::engines
