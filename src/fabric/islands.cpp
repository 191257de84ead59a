#include "fabric/islands.h"

#include <algorithm>
#include <functional>
#include <set>

#include "fabric/fabric.h"
#include "graph/components.h"

namespace ibweave {
inline namespace fabric {

Islands::Islands(const Fabric& fabric, const IdVector<PortId, bool>& left_out) : of(fabric.switches().size()) {
  DisjointSets<SwitchId> sets(of.size());
  for (const SwitchId id : fabric.switches()) {
    for (const PortId port : fabric.ports(id)) {
      // Switches' ports come first, so a lower peer is a switch's.
      if (fabric.port(port).peer < port && (left_out.empty() || !left_out[port]))
        sets.unite(id, fabric.peer_switch(port));
    }
  }
  switches = list_components(sets, fabric.switches());
  std::ranges::stable_sort(switches, std::greater(), [](const auto& island) { return island.size(); });
  for (std::size_t i = 0; i < switches.size(); ++i) {
    for (const SwitchId id : switches[i]) of[id] = i;
  }
  hosts.resize(switches.size());
  for (const EndpointId id : fabric.endpoints()) {
    if (const Endpoint& host = fabric.endpoint(id); host.is_host() && host.home.valid()) ++hosts[of[host.home]];
  }
}

bool Islands::separates(std::span<const SwitchId> some) const {
  std::set<std::size_t> met;
  return std::ranges::all_of(some, [&](SwitchId id) { return met.insert(of[id]).second; });
}

}  // namespace fabric
}  // namespace ibweave
