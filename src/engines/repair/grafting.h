// Mends a great many routes of a tree at once. A search for each would take far longer than a fresh routing, and a
// tree's fresh routes differ little from its old ones. So each entry whose route is broken takes the fresh one.
#pragma once

#include <optional>

#include "tables/routing.h"

namespace ibweave::engines {

/// Every route arrives, since it follows fresh entries until it meets an old route that does. Its safety is for a
/// Mending to see to. Routes to switches are all fresh, since they bend to the order against loops, which may have
/// changed. Nothing if most of what differs is not broken: the fresh routes are then balanced against others than would
/// stay.
std::optional<Routing> graft(const Fabric& fabric, const Routing& previous, const Routing& fresh);

}  // namespace ibweave::engines
