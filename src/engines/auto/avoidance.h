// Drains equipment by routing as if its cables were not there.
#pragma once

#include <vector>

#include "fabric/builder.h"
#include "fabric/switch_graph.h"

namespace ibweave::engines {

/// The graph of `island` without the avoided cables and those of the avoided switches, but for the fewest that keep
/// every switch reachable. Adds a note for whatever could not be drained.
SwitchGraph graph_avoiding(const Fabric& fabric, const std::vector<SwitchId>& island, const Equipment& avoid,
                           Notes& notes);

/// Notes on what is to be avoided but is no switch and no cable between two.
Notes notes_on_unavoidable(const Fabric& fabric, const Equipment& avoid);

}  // namespace ibweave::engines
