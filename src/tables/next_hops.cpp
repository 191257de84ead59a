#include "tables/next_hops.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace ibweave {
inline namespace tables {

std::vector<SourceGroup> group_by_home(const Fabric& fabric, std::span<const EndpointId> hosts) {
  IdVector<SwitchId, std::vector<EndpointId>> at(fabric.switches().size());
  for (const EndpointId id : hosts) {
    if (const SwitchId home = fabric.endpoint(id).home; home.valid()) at[home].push_back(id);
  }
  std::vector<SourceGroup> groups;
  for (const SwitchId id : fabric.switches()) {
    if (!at[id].empty()) groups.push_back({id, std::move(at[id])});
  }
  return groups;
}

std::vector<EndpointId> hosts_by_lid(const Fabric& fabric) {
  std::vector<EndpointId> hosts(fabric.hosts().begin(), fabric.hosts().end());
  std::ranges::sort(hosts, {}, [&](EndpointId id) { return fabric.endpoint(id).lid; });
  return hosts;
}

EndpointId direct_peer(const Fabric& fabric, EndpointId id) {
  const PortId peer = fabric.port(fabric.endpoint(id).port).peer;
  return peer.valid() ? fabric.port(peer).endpoint : EndpointId();
}

NextHops::NextHops(const Fabric& fabric, const ForwardingTables& tables)
    : fabric_(fabric), tables_(tables), next_(fabric.switch_ports().size()), receiver_(next_.size()) {
  IBWEAVE_ASSERT(fabric.switches().empty() || tables.row(SwitchId(0)).size() == fabric.top_lid().index() + 1);
  for (const SwitchId id : fabric.switches()) {
    ports_.add({fabric.ports(id)[0], static_cast<std::uint32_t>(fabric.ports(id).size())});
  }
  for (const PortId id : fabric.switch_ports()) {
    const Port& port = fabric.port(id);
    next_[id] = fabric.peer_switch(id);
    receiver_[id] = port.peer.valid() ? fabric.port(port.peer).endpoint : port.endpoint;
  }
}

Lid NextHops::first_lid_by(PortId link, IdRange<Lid> lids) const {
  const PortNumber* const row = tables_.row(fabric_.switch_at(link)).data();
  const auto number = static_cast<int>(fabric_.port(link).number.index());
  const auto* const entry = static_cast<const PortNumber*>(std::memchr(row + lids[0].index(), number, lids.size()));
  return entry == nullptr ? Lid() : Lid(static_cast<std::size_t>(entry - row));
}

std::vector<Lid> NextHops::lids_by(PortId link) const {
  const std::size_t end = fabric_.top_lid().index() + 1;
  std::vector<Lid> lids;
  for (Lid lid = first_lid_by(link, {0, end}); lid.valid();) {
    lids.push_back(lid);
    lid = lid < fabric_.top_lid() ? first_lid_by(link, {lid.index() + 1, end}) : Lid();
  }
  return lids;
}

bool NextHops::ends_unknown(SwitchId from, Lid lid) const {
  SwitchId last = from;
  follow(from, lid, [&](PortId link) { last = next_[link]; });
  return last.valid() && tables_.is_unknown(last, lid);
}

}  // namespace tables
}  // namespace ibweave
