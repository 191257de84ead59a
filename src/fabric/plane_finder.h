// Finds the aggregated ports of a fabric that is being assembled: the ports of one adapter that are its planes.
#pragma once

#include <vector>

#include "fabric/fabric.h"
#include "support/error.h"

namespace ibweave {
inline namespace fabric {

struct FoundPlanes {
  /// Each has two endpoints or more, all on different islands once the management cables are gone.
  std::vector<IdRange<EndpointId>> aggregated_ports;
  /// One end of each cable between FNM ports, by which the chips of a box are joined in a ring. None without planes.
  std::vector<PortId> management_cables;
};

/// The endpoints of `fabric` have just the LIDs and GUIDs that the input gave. `had_planes` marks the nodes that are
/// known to have some. Throws InputError if the planes of a port cannot be told apart.
FoundPlanes find_planes(const Fabric& fabric, const IdVector<NodeId, bool>& had_planes,
                        const IdVector<EndpointId, Location>& origins);

}  // namespace fabric
}  // namespace ibweave
