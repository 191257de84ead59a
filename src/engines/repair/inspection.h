// Finds out what old tables still do on today's fabric.
#pragma once

#include <vector>

#include "engines/repair/repair_state.h"
#include "engines/repair/survey.h"

namespace ibweave::engines {

struct Inspection {
  /// The LIDs that some switch has no usable entry for.
  std::vector<Lid> damaged;
  /// The switch that has none, if there is just one.
  IdVector<Lid, Vertex> only_break;
  /// The channels of cables that no old entry uses in either direction: they are new, or have come back.
  std::vector<Channel> returned;
  /// The entries that lead nowhere, or are missing.
  std::uint64_t dead_ends = 0;
  /// How many LIDs of hosts no switch has passed on: they are new, or have come back.
  std::size_t joined = 0;
  /// Whether the dependencies have a cycle. The state then has none of them.
  bool is_unsafe = false;
};

/// Copies the rows of the graph's switches to the state's tables, less the LIDs that cannot be reached from there, and
/// with each LID delivered where it now is. Gives the state at least the dependencies of all routes that work.
Inspection inspect(const ForwardingTables& previous, const Survey* survey, RepairState& state);

/// The dependencies of the routes that work, the most used first, and those between hosts before all others.
std::vector<deadlock::ChannelDependency> dependencies_by_use(const RepairState& state, const NextChannels& entries);

}  // namespace ibweave::engines
