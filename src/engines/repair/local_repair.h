// Local repair: gives every switch a safe route to some LIDs, and leaves alone those that have one.
//
// Switches without a route take the cheapest that closes no credit loop. If one has none, a neighbour or two on working
// routes step aside. If that fails too, the switch takes the escape tree, and whatever conflicts with it is mended in
// turn. A LID costs O(switches), and a search for a cycle for each turn that is new.
#pragma once

#include <vector>

#include "deadlock/escape_tree.h"
#include "engines/repair/repair_state.h"
#include "support/control.h"

namespace ibweave::engines {

struct LocalRepairRules {
  /// Whether the dependencies of every route that arrives are in the graph. If not, each is tested.
  bool trust_routes = true;
  /// Whether an entry stays wherever it can, even if its route has become a detour.
  bool sparing = false;
  /// Whether to keep to the turns that routes take already, wherever they lead home at all.
  bool avoid_new_turns = false;
  /// The way out of a corner, if its dependencies are in the graph.
  const deadlock::EscapeTree* escape = nullptr;
};

/// Sorts `lids` into the order in which they are taken, and returns how many were mended. It stops at one for which
/// some switch is left without a route. `only_break` is that of Inspection.
std::size_t repair_locally(RepairState& state, const LocalRepairRules& rules, const IdVector<Lid, Vertex>& only_break,
                           std::vector<Lid>& lids, const Control& control);

}  // namespace ibweave::engines
