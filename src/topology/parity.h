// Every cable of a tree joins an even level to an odd one, so the wiring alone tells which switches are which, wherever
// the hosts are plugged in.
#pragma once

#include <optional>

#include "fabric/switch_graph.h"

namespace ibweave::topology {

using Parity = IdVector<Vertex, bool>;

/// Two colours for the switches of a connected graph, such that few cables join equal ones, and none if the graph has
/// no odd cycle. Nothing if more than one cable in eight would. O(channels).
std::optional<Parity> find_parity(const SwitchGraph& graph);

}  // namespace ibweave::topology
