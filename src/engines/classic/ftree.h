// ftree: routes that go up and then down a fat tree, grown backwards from each destination so that on a whole tree
// every downward cable carries one (Zahavi, Johnson, Kerbyson and Lang).
#pragma once

#include "engines/classic/options.h"
#include "engines/engine.h"
#include "support/control.h"

namespace ibweave::engines {

EngineResult route_ftree(const Fabric& fabric, const ClassicOptions& options, const Control& control);

}  // namespace ibweave::engines
