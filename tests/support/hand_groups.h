// Adaptive groups that owe nothing to the product's model, and the .far file that holds them.
#pragma once

#include <functional>
#include <string>

#include "support/random.h"
#include "tables/routing.h"

namespace ibweave::test {

/// An entry with an empty set stays static. A switch's equal sets share a group.
AdaptiveGroups groups_from(const Fabric& fabric, const std::function<PortSet(SwitchId, Lid)>& ports_of);

/// Every port on a shortest path, for hosts' LIDs.
AdaptiveGroups shortest_groups(const Fabric& fabric);
/// Each entry's static port alone.
AdaptiveGroups one_port_groups(const Fabric& fabric, const ForwardingTables& tables);
/// Some of the shortest ports, often the same for the hosts of a switch, and `strays` more that may lead anywhere.
AdaptiveGroups random_groups(const Fabric& fabric, Random& random, std::size_t strays);

std::string far_text(const Fabric& fabric, const Routing& routing);

}  // namespace ibweave::test
