#include "testing/broadcast.h"

#include <algorithm>

namespace ibweave::test {

Routing with_broadcast(const Fabric& fabric, Routing routing) {
  MulticastTree tree{kFirstMulticastLid};
  for (const PortId port : routing.escape_tree) tree.ports.insert(tree.ports.end(), {port, fabric.port(port).peer});
  for (const EndpointId id : fabric.hosts()) {
    const Endpoint& host = fabric.endpoint(id);
    if (host.home.valid()) tree.ports.push_back(fabric.port_id(host.home, host.home_port));
  }
  std::ranges::sort(tree.ports);
  routing.multicast = {tree};
  return routing;
}

}  // namespace ibweave::test
