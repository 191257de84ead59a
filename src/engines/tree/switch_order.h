// The rule that keeps a tree free of credit loops.
//
// Switches are put in an order in which each but the first has an earlier neighbour. A route may go to earlier switches
// and then to later ones, never back again: Up*/Down* routing (Schroeder and others), which is safe and complete on any
// graph. The trick is to start the order at a leaf, not at the top. Every ordinary up-and-down path is then allowed,
// and the down-and-up turns that spines need to reach each other all fall on the switches above that one leaf. Under a
// single director it starts at a line card.
#pragma once

#include <vector>

#include "deadlock/escape_tree.h"
#include "topology/levels.h"

namespace ibweave::engines {

struct SwitchOrder {
  std::vector<Vertex> vertices;
  IdVector<Vertex, std::size_t> place;
  deadlock::EscapeTree tree;  ///< each parent is earlier than its child, so the rule allows all its turns
};

SwitchOrder order_switches(const SwitchGraph& graph, const topology::Levels& levels);

}  // namespace ibweave::engines
