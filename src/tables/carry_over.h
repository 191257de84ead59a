#pragma once

#include "tables/routing.h"

namespace ibweave {
inline namespace tables {

/// The routing of fabric `before`, as it applies to `after`. Nodes and ports are matched by GUID, so LIDs may differ.
/// What is new has no entries and SL 0, entries for cables that are gone stay, and multicast trees are left behind.
Routing carry_over(const Fabric& before, const Routing& routing, const Fabric& after);

}  // namespace tables
}  // namespace ibweave
