// The fast way to accept good one-lane tables.
#pragma once

#include "verify/dependencies.h"
#include "verify/switch_model.h"

namespace ibweave {

/// Reads the tables row by row. Returns true if every entry for a LID in use either delivers to the LID's owner or
/// leads to another switch, and then has added the waits that all entries can cause.
///
/// A forwarding loop is itself a cycle of waits. So if these waits have no cycle, every walk ends, and it can only end
/// by delivering: the tables are safe for all traffic. Otherwise nothing is shown, since an entry may be one that no
/// packet of interest uses. Needs plain lanes.
bool add_waits_by_row(const SwitchModel& model, Dependencies& dependencies);

}  // namespace ibweave
