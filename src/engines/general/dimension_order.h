// Dimension-order routing of a grid, with Dally and Seitz's datelines on its rings, as a starting point that damage and
// load may then bend.
#pragma once

#include "deadlock/turn_rules.h"
#include "topology/grid.h"

namespace ibweave::engines {

/// Axis by axis, and along each in the direction of travel. Lane 0 of a ring is cut at position 0, other lanes
/// opposite.
deadlock::BufferOrder dimension_order(const SwitchGraph& graph, const topology::Grid& grid,
                                      const deadlock::LanePlan& plan);

/// A comb that grows from `start`, or else from a corner. On a mesh its turns close no cycle with those of dimension
/// order.
deadlock::EscapeTree comb_tree(const SwitchGraph& graph, const topology::Grid& grid, Vertex start = {});

/// A switch at which a ring of the first axis breaks off going forward; none if there is none. A comb from there closes
/// no cycle with turns_round_gaps().
Vertex switch_before_gap(const SwitchGraph& graph, const topology::Grid& grid);

/// Lane 1 for going straight on, lane 0 after a turn. That frees rings of up to seven switches.
deadlock::LanePlan straight_on_lanes(const deadlock::Turns& turns, const topology::Grid& grid);

/// A bit of the SL for each of up to four rings says whether the short way crosses from the last position to the first,
/// and is the lane along that ring.
deadlock::LanePlan dateline_lanes(const SwitchGraph& graph, const topology::Grid& grid);

/// Where a ring breaks off going forward, the turns back onto its axis after one hop along a later one. As in OpenSM's
/// torus-2QoS, they lead round a missing switch. That they lie on one side of it only saves the two lanes they cost
/// there.
std::vector<deadlock::Turn> turns_round_gaps(const deadlock::Turns& turns, const topology::Grid& grid);

}  // namespace ibweave::engines
