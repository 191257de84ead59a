#include "score/routes.h"

#include <utility>

namespace ibweave {

std::vector<HostGroup> group_by_home(const Fabric& fabric, std::span<const EndpointId> hosts) {
  IdVector<SwitchId, std::vector<EndpointId>> at(fabric.switches().size());
  for (const EndpointId id : hosts) {
    if (const SwitchId home = fabric.endpoint(id).home; home.valid()) at[home].push_back(id);
  }
  std::vector<HostGroup> groups;
  for (const SwitchId id : fabric.switches()) {
    if (!at[id].empty()) groups.push_back({id, std::move(at[id])});
  }
  return groups;
}

Routes::Routes(const Fabric& fabric, const ForwardingTables& tables)
    : fabric_(fabric), tables_(tables), next_(fabric.switch_ports().size()), receiver_(next_.size()) {
  for (const SwitchId id : fabric.switches()) {
    ports_.add({fabric.ports(id)[0], static_cast<std::uint32_t>(fabric.ports(id).size())});
  }
  for (const PortId id : fabric.switch_ports()) {
    const Port& port = fabric.port(id);
    next_[id] = fabric.peer_switch(id);
    receiver_[id] = port.peer.valid() ? fabric.port(port.peer).endpoint : port.endpoint;
  }
}

}  // namespace ibweave
