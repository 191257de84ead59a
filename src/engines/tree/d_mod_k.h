// Writes a tree's tables from a formula, row by row and with no search: O(entries).
//
// For host number t a switch takes way up (t / stride) mod ways, and spreads over parallel cables with the next digit.
// This is D-mod-K (Zahavi), which on a whole tree gives every downward link its own hosts and lets no shift share a
// link. Where that way is missing or not allowed, the other allowed ones share its hosts, and the rest of the pattern
// stays as it is.
#pragma once

#include "engines/tree/allowed_hops.h"
#include "engines/tree/tree_layout.h"
#include "tables/forwarding_tables.h"

namespace ibweave::engines {

/// Fills the rows of the graph's switches whole. Returns true if every way up could be used as the formula has it.
/// The columns of `allowed` must be in the order of `layout.switches`.
bool write_d_mod_k(const SwitchGraph& graph, const topology::Levels& levels, const TreeLayout& layout,
                   const AllowedHops& allowed, ForwardingTables& tables);

}  // namespace ibweave::engines
