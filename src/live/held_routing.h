// Switches say which tables they hold. But no one can ask applications for their SLs, so those must be inferred.
#pragma once

#include <optional>

#include "live/discovery.h"
#include "pipeline/route.h"

namespace ibweave::live {

struct HeldRouting {
  Routing routing;
  bool is_remembered = false;  ///< it is the routing that the plugin knows, or a part of that
  bool lanes_are_known = true;
};

/// Whether they have a credit loop in one lane, and the subnet has more.
bool holds_tables_that_need_lanes(const Discovery& sweep);

/// Whether they cannot be the plugin's: they have a loop, or some switch with routes lacks one to another such switch.
bool is_of_another_engine(const Fabric& fabric, const Routing& held);

/// None if the switches have not said, or have no route between them. `remembered` may be null.
std::optional<HeldRouting> infer_held_routing(const Discovery& sweep, const Routing* remembered,
                                              const pipeline::RouteRequest& request);

}  // namespace ibweave::live
