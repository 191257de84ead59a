// Finds an escape tree whose turns are safe beside the routes that exist, on SL 0.
#pragma once

#include "deadlock/escape_tree.h"
#include "deadlock/lane_model.h"

namespace ibweave::engines {

struct FoundTree {
  deadlock::EscapeTree tree;
  /// Whether all its dependencies were added. If not, it has as few others as the search could manage.
  bool fits = true;
  /// Whether it has every cable of the hint that it could reach.
  bool follows_hint = true;
};

/// Grows from vertex 0, over the channels of `hint` where it can. These point towards vertex 0 where that is known.
/// It goes on from one of `dead_ends` only if there is no other way.
FoundTree find_escape_tree(const SwitchGraph& graph, const deadlock::LaneModel& lanes,
                           const IdVector<Channel, bool>& hint, const IdVector<Vertex, bool>& dead_ends,
                           deadlock::ChannelDependencyGraph& dependencies);

}  // namespace ibweave::engines
