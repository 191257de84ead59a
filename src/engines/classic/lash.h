// LASH (Skeie, Lysne and Theiss): one shortest path for each pair of switches, and for each pair a lane in which its
// two paths close no cycle.
#pragma once

#include "engines/classic/options.h"
#include "engines/engine.h"
#include "support/control.h"

namespace ibweave::engines {

EngineResult route_lash(const Fabric& fabric, const ClassicOptions& options, const Control& control);

}  // namespace ibweave::engines
