// Cables whose link is up, but not Active.
#pragma once

#include <vector>

#include "fabric/fabric.h"

namespace ibweave::inline fabric {

/// Those of `inactive` that active cables can stand in for. Cables are given by one end.
std::vector<PortId> dispensable_cables(const Fabric& fabric, const std::vector<PortId>& inactive);

/// None if the fabric has lost the node.
PortId port_at(const Fabric& fabric, const InactiveCable::End& end);

/// One end of each inactive cable that is part of the fabric.
std::vector<PortId> inactive_cables_in(const Fabric& fabric);

/// The fabric as it is cabled, whatever the state of its links.
Fabric with_inactive_cables(const Fabric& fabric);

}  // namespace ibweave::inline fabric
