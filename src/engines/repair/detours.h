// An update gets stuck where an old turn and a new one close a credit loop, together with turns that both tables take.
// So the routes over some of those step aside for a while.
#pragma once

#include <optional>

#include "support/control.h"
#include "tables/routing.h"

namespace ibweave::engines {

/// The tables of `routing`, with detours that leave room for the turns in which they differ from `other`, and then for
/// all those of `beside`, if it is given. All are on the lanes of `routing`. Nothing if no detours are found.
std::optional<ForwardingTables> with_detours(const Fabric& fabric, const Routing& routing,
                                             const ForwardingTables& other, const ForwardingTables* beside,
                                             const Control& control);

}  // namespace ibweave::engines
