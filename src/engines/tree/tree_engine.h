// Routes a fat tree in one lane: a closed form for the tree as it was meant to be, and then entry by entry.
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
  /// The formula alone, on a whole tree whose hosts fill all its ways.
  bool is_ideal = false;
};

struct TreeOptions {
  Effort effort = Effort::kNormal;
  std::span<const EndpointId> hosts;  ///< all the graph's, in the order that the formula should follow
  std::span<const EndpointId> ranks;  ///< those whose shifts are tuned for
};

/// Fills the rows of the graph's switches whole. Nothing, with `tables` untouched, if routes would exceed 254 hops.
std::optional<TreeRouting> route_tree(const SwitchGraph& graph, const topology::Levels& levels, const Demand& demand,
                                      const TreeOptions& options, const Control& control, ForwardingTables& tables);

}  // namespace ibweave::engines
