// Local search: moves routes that work, where that pays. That is onto cables that have returned, or wherever a budget
// of entries gains most.
//
// For each destination it plans the moves that make routes cheaper. Plans are carried out best first, and a plan is
// made afresh when its turn comes, since others have changed the loads by then. A plan costs O(channels) at most.
#pragma once

#include <cstdint>
#include <span>

#include "engines/repair/repair_state.h"
#include "support/control.h"

namespace ibweave::engines {

/// Only routes that come to use one of `attractions` move. At most `budget` more entries will differ from the old
/// tables.
void improve(RepairState& state, std::span<const Channel> attractions, std::uint64_t budget, const Control& control);

}  // namespace ibweave::engines
