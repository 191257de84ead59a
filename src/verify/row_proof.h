// The fast way to judge one-lane tables: row by row, without following any route.
#pragma once

#include <vector>

#include "verify/dependencies.h"
#include "verify/switch_model.h"

namespace ibweave::verify {

/// Adds the waits that the entries for LIDs in use can cause, and marks each endpoint for which some switch of its
/// island has an entry that neither delivers to it nor leads to another switch. Needs plain lanes.
///
/// A forwarding loop is itself a cycle of waits. So where these waits have no cycle, every walk to an unmarked endpoint
/// ends, and it can only end by delivering.
///
/// Every switch sends to every host, so the waits for hosts' LIDs are just those of Traffic::kWithHostToSwitch. Those
/// for other LIDs are added to Traffic::kAll, and may be too many: a switch does not send to itself.
IdVector<EndpointId, bool> add_waits_by_row(const SwitchModel& model, Dependencies& dependencies);

}  // namespace ibweave::verify
