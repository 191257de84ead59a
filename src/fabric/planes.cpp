#include "fabric/planes.h"

#include "fabric/builder.h"
#include "support/votes.h"

namespace ibweave {
inline namespace fabric {

bool is_plane_link(const Link& link) { return link.width == 1 && link.speed == Speed::kXdr; }

std::vector<std::size_t> main_planes(const Fabric& fabric) {
  if (fabric.switches().empty()) return {};
  if (!fabric.has_planes()) return {0};
  Votes<std::vector<std::size_t>> votes;
  for (const EndpointId id : fabric.endpoints()) {
    if (fabric.planes(id).size() < fabric.plane_count() || fabric.planes(id)[0] != id) continue;
    std::vector<std::size_t> reached;
    for (const EndpointId plane : fabric.planes(id))
      reached.push_back(fabric.islands().of[fabric.endpoint(plane).home]);
    votes.add(reached);
  }
  return votes.winner();
}

Fabric island_as_fabric(const Fabric& fabric, const std::vector<SwitchId>& island) {
  std::vector<PortId> ports;
  for (const SwitchId id : island) {
    for (const PortId port : fabric.ports(id)) {
      ports.push_back(port);
      if (fabric.port(port).peer.valid() && !fabric.peer_switch(port).valid()) ports.push_back(fabric.port(port).peer);
    }
  }
  Warnings given_already;
  return copy_ports(fabric, ports).build(given_already);
}

}  // namespace fabric
}  // namespace ibweave
