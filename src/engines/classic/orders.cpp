#include "engines/classic/orders.h"

#include <algorithm>
#include <functional>

namespace ibweave::engines {

std::vector<SwitchId> switches_in_opensm_order(const Fabric& fabric) {
  std::vector<SwitchId> switches = fabric.switches().to_vector();
  std::ranges::sort(switches, {}, [&](SwitchId id) { return opensm_sort_key(fabric.node(id).guid); });
  return switches;
}

std::vector<EndpointId> attached_ports(const Fabric& fabric, SwitchId id) {
  std::vector<EndpointId> attached;
  for (const PortId port : fabric.ports(id)) {
    const PortId peer = fabric.port(port).peer;
    if (peer.valid() && fabric.port(peer).endpoint.valid()) attached.push_back(fabric.port(peer).endpoint);
  }
  return attached;
}

std::vector<EndpointId> destination_order(const Fabric& fabric, std::span<const EndpointId> first) {
  std::vector<std::vector<EndpointId>> by_home;
  std::vector<EndpointId> switches;
  for (const SwitchId id : switches_in_opensm_order(fabric)) {
    by_home.push_back(attached_ports(fabric, id));
    switches.push_back(Fabric::endpoint_of(id));
  }
  std::ranges::stable_sort(by_home, std::greater(), &std::vector<EndpointId>::size);
  std::ranges::sort(switches, {}, [&](EndpointId id) { return opensm_sort_key(fabric.endpoint(id).guid); });

  std::vector<EndpointId> order;
  IdVector<EndpointId, bool> listed(fabric.endpoints().size());
  const auto append = [&](std::span<const EndpointId> endpoints) {
    for (const EndpointId id : endpoints) {
      if (!listed[id] && fabric.endpoint(id).home.valid()) order.push_back(id);
      listed[id] = true;
    }
  };
  append(first);
  for (const std::vector<EndpointId>& attached : by_home) append(attached);
  append(switches);
  return order;
}

std::vector<EndpointId> host_order(const Fabric& fabric, std::span<const EndpointId> first) {
  std::vector<EndpointId> order = destination_order(fabric, first);
  std::erase_if(order, [&](EndpointId id) { return !fabric.endpoint(id).is_host(); });
  for (const EndpointId id : fabric.hosts()) {
    if (!fabric.endpoint(id).home.valid()) order.push_back(id);
  }
  return order;
}

}  // namespace ibweave::engines
