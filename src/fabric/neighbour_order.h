#pragma once

#include <vector>

#include "fabric/switch_graph.h"

namespace ibweave::inline fabric {

/// All switches, so that those that share neighbours follow each other. A pass that looks into each switch's
/// neighbours then finds their data still in the cache.
std::vector<SwitchId> order_by_neighbours(const Fabric& fabric);
std::vector<Vertex> order_by_neighbours(const SwitchGraph& graph);

}  // namespace ibweave::inline fabric
