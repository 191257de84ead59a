// The row proof for adaptive routings. Each port gets a bit for every LID that may leave by it, and a turn is a
// dependency if its two ports share a bit. O(entries), and O(turns x LIDs / 64) in vector instructions.
#pragma once

#include "verify/dependencies.h"

namespace ibweave::verify {

/// As add_dependencies_by_row(), for all choices. It also marks an endpoint whose packets come in by a port of their
/// group. The lanes must be plain, and the fabric have one plane.
IdVector<EndpointId, bool> add_choices_by_row(const SwitchModel& model, DependencyGraph& dependencies);

}  // namespace ibweave::verify
