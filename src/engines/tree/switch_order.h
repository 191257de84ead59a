// The rule that keeps a tree free of credit loops.
//
// Switches are put in an order in which each but the first has an earlier neighbour. A route may go to earlier switches
// and then to later ones, never back again: Up*/Down* routing (Schroeder and others), which is safe and complete on any
// graph. The trick is to start the order at a leaf, not at the top. Every ordinary up-and-down path is then allowed,
// and the down-and-up turns that spines need to reach each other all fall on the switches above that one leaf. Under a
// single director it starts at a line card.
//
// A leaf under directors has several ways to one top switch, and no route may climb by one and come down by another.
// So only one way to each counts as early. The leaf's other uplinks are spare: routes take them only as their first or
// last hop, which can be part of no cycle.
#pragma once

#include <vector>

#include "deadlock/escape_tree.h"
#include "topology/levels.h"

namespace ibweave::engines {

struct SwitchOrder {
  std::vector<Vertex> vertices;
  IdVector<Vertex, std::size_t> place;
  deadlock::EscapeTree tree;  ///< each parent is earlier than its child, so the rule allows all its turns
  /// The first switch's cables to these count as if it came last, and no route turns at it from or onto them.
  std::vector<Vertex> spare_uplinks;
};

SwitchOrder order_switches(const SwitchGraph& graph, const topology::Levels& levels);

}  // namespace ibweave::engines
