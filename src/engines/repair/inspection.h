// Finds out what old tables still do on today's fabric.
#pragma once

#include <vector>

#include "engines/repair/column.h"
#include "engines/repair/lane_model.h"

namespace ibweave::engines {

struct Inspection {
  /// The LIDs that some switch has no usable entry for.
  std::vector<Lid> damaged;
  /// The switch that has none, if there is just one.
  IdVector<Lid, Vertex> only_break;
  /// The channels of cables that no old entry uses in either direction: they are new, or have come back.
  std::vector<Channel> returned;
  /// Whether any entry leads to another switch.
  bool has_routes = false;
};

/// Copies the rows of the graph's switches to `tables`, less the LIDs that cannot be reached from there, and with each
/// LID delivered where it now is. Notes in `waits` at least those of all routes that work.
Inspection inspect(const ChannelIndex& index, const LaneModel& lanes, const ForwardingTables& previous,
                   ForwardingTables& tables, WaitGraph& waits);

/// The waits of the routes that work, the most used first, and those between hosts before all others.
std::vector<Wait> waits_by_use(const ChannelIndex& index, const LaneModel& lanes, const ForwardingTables& tables);

}  // namespace ibweave::engines
