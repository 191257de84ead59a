// The fast way to judge tables without path SLs: row by row, without following any route. It builds the channel
// dependency graph from each entry and the next switch's entry for the same LID. O(entries * ports), in vector
// instructions.
#pragma once

#include "verify/dependencies.h"
#include "verify/lane_classes.h"

namespace ibweave::verify {

/// Each entry is looked up in a neighbour's table too, so a task reads few enough at a time for those to stay cached.
inline constexpr std::size_t kLidsAtOnce = 2048;
inline constexpr std::size_t kSwitchesPerTask = 32;

/// Adds the dependencies that the entries for LIDs in use can cause, and marks each endpoint for which some switch of
/// its island has an entry that neither delivers to it nor leads to another switch.
///
/// A forwarding loop is itself a cycle of dependencies. So where these dependencies have no cycle, every walk to an
/// unmarked endpoint ends, and it can only end by delivering.
///
/// Every switch sends to every host, so the edges for hosts' LIDs are just those of Traffic::kWithHostToSwitch. Those
/// for other LIDs are added to Traffic::kAll, and may be too many: a switch does not send to itself.
///
/// Unless the lanes are plain, it needs `classes`, and adds to `use`. Both kinds of edges may then be too many, though
/// only for a switch that sends its own endpoint's packets away.
IdVector<EndpointId, bool> add_dependencies_by_row(const SwitchModel& model, const LaneClasses* classes,
                                                   DependencyGraph& dependencies, LaneUse& use);

}  // namespace ibweave::verify
