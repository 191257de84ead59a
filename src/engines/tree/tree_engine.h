// Routes a fat tree in one lane: closed form, refined by load where the tree is not whole.
#pragma once

#include <optional>

#include "engines/effort.h"
#include "engines/island_routing.h"
#include "engines/search/demand.h"
#include "engines/search/quality.h"
#include "topology/levels.h"

namespace ibweave::engines {

struct TreeRouting : IslandRouting {
  /// Set if routes of another shape might do better, since many are longer than a tree's should be, or a link is far
  /// busier than it need be.
  std::optional<Quality> to_beat;
  bool has_hot_spot = false;
};

/// Fills the rows of the graph's switches whole. Nothing, with `tables` untouched, if routes would exceed 254 hops.
std::optional<TreeRouting> route_tree(const SwitchGraph& graph, const topology::Levels& levels, const Demand& demand,
                                      Effort effort, const Control& control, ForwardingTables& tables);

}  // namespace ibweave::engines
