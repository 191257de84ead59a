#include "fabric/fabric.h"

#include <algorithm>

#include <fmt/core.h>

#include "support/assert.h"

namespace ibweave {
inline namespace fabric {

std::string to_string(Guid guid) { return fmt::format("0x{:016x}", raw(guid)); }

NodeId Fabric::find_node(Guid guid) const {
  const auto switches_end = nodes_.begin() + static_cast<std::ptrdiff_t>(switch_count_);
  for (const auto& [first, last] : {std::pair(nodes_.begin(), switches_end), std::pair(switches_end, nodes_.end())}) {
    const auto found = std::partition_point(first, last, [&](const Node& node) { return node.guid < guid; });
    if (found != last && found->guid == guid) return NodeId(static_cast<std::size_t>(found - nodes_.begin()));
  }
  return {};
}

std::string_view Fabric::label(PortId id) const {
  const auto found = labels_.find(id);
  return found == labels_.end() ? std::string_view() : found->second;
}

std::uint32_t Fabric::megabits_per_second(PortId id) const {
  const std::uint32_t rate = port(id).link.megabits_per_second();
  return rate > 0 ? rate : common_rate_;
}

bool Fabric::is_aggregation_link(PortId id) const {
  return std::ranges::any_of(std::array{id, port(id).peer}, [&](PortId end) {
    return end.valid() && port(end).endpoint.valid() && endpoint(port(end).endpoint).role == Role::kAggregationNode;
  });
}

std::vector<PortId> Fabric::cables() const {
  std::vector<PortId> ends;
  for (const PortId id : ports()) {
    if (port(id).peer.valid() && id < port(id).peer) ends.push_back(id);
  }
  return ends;
}

EndpointId Fabric::find_endpoint(Guid port_guid) const {
  const auto found = std::partition_point(endpoints_by_guid_.begin(), endpoints_by_guid_.end(),
                                          [&](EndpointId id) { return endpoint(id).guid < port_guid; });
  return found != endpoints_by_guid_.end() && endpoint(*found).guid == port_guid ? endpoint(*found).first_plane
                                                                                 : EndpointId();
}

std::size_t Fabric::count(Role role) const {
  std::size_t found = 0;
  for (const EndpointId id : endpoints())
    found += endpoint(id).role == role && endpoint(id).first_plane == id ? 1U : 0U;
  return found;
}

std::vector<EndpointId> Fabric::hosts_in_every_plane() const {
  std::vector<EndpointId> all;
  for (const EndpointId host : hosts_) {
    for (const EndpointId id : planes(host)) all.push_back(id);
  }
  return all;
}

std::size_t Fabric::max_lmc() const {
  return endpoints_.empty() ? 0 : std::ranges::max_element(endpoints_, {}, &Endpoint::lmc)->lmc;
}

std::size_t Fabric::assigned_lid_count() const {
  return static_cast<std::size_t>(std::ranges::count(endpoints_, true, &Endpoint::lid_was_assigned));
}

Fabric Fabric::without(std::span<const PortId> cables) const {
  Fabric rest = *this;
  for (const PortId cable : cables) {
    IBWEAVE_ASSERT(switch_at(cable).valid() && peer_switch(cable).valid() && !has_planes());
    for (const PortId end : {cable, port(cable).peer}) rest.ports_[end] = {port(end).node, port(end).number};
  }
  rest.islands_ = Islands(rest);
  return rest;
}

std::vector<Lid> lids_in_use(const Fabric& fabric) {
  std::vector<Lid> lids = IdRange<Lid>(1, fabric.top_lid().index() + 1).to_vector();
  std::erase_if(lids, [&](Lid lid) { return !fabric.owner(lid).valid(); });
  return lids;
}

}  // namespace fabric
}  // namespace ibweave
