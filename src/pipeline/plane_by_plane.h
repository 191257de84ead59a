// Lets any engine route a multi-plane fabric. An engine takes a LID to have one place, so it is shown one plane at a
// time.
#pragma once

#include <functional>

#include "engines/engine.h"
#include "pipeline/route.h"

namespace ibweave::pipeline {

using RunEngine = std::function<engines::EngineResult(const Fabric&, const RouteRequest&)>;

/// Runs the engine on each island, in one lane, and joins the results. One refusal is that of the whole.
engines::EngineResult route_plane_by_plane(const Fabric& fabric, const RouteRequest& request,
                                           const RunEngine& run_engine);

}  // namespace ibweave::pipeline
