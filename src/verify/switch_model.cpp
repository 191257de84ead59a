#include "verify/switch_model.h"

#include <algorithm>
#include <vector>

namespace ibweave::verify {
namespace {

constexpr std::size_t kNoIsland = SIZE_MAX;

/// The highest data lane that a switch gives to SLs below `sl_count`, plus one.
std::size_t lanes_of(const Fabric& fabric, const Sl2VlTables& sl2vl, SwitchId id, std::size_t sl_count) {
  if (!sl2vl.has_rows(id)) return sl_count;
  std::size_t lanes = 1;
  const IdRange<PortNumber> numbers(0, fabric.ports(id).size());
  for (const PortNumber in : numbers) {
    for (const PortNumber out : numbers) {
      const LaneMap map = sl2vl.map(id, in, out).value_or(LaneMap(Lane(0)));
      for (const Sl sl : IdRange<Sl>(0, sl_count)) {
        if (map.lane(sl) != kDropLane) lanes = std::max(lanes, map.lane(sl).index() + 1);
      }
    }
  }
  return lanes;
}

/// Whether the switch has every row that a packet could need, and each keeps SL 0 on lane 0, as OpenSM's defaults do.
bool keeps_sl0_on_lane0(const Fabric& fabric, const Sl2VlTables& sl2vl, SwitchId id) {
  if (!sl2vl.has_rows(id)) return true;
  for (const PortId in : fabric.ports(id)) {
    if (!fabric.port(in).peer.valid() && fabric.port(in).number != kManagementPort) continue;
    for (const PortId out : fabric.ports(id)) {
      const std::optional<LaneMap> map = sl2vl.map(id, fabric.port(in).number, fabric.port(out).number);
      if (fabric.port(out).peer.valid() && (!map || map->lane(Sl(0)) != Lane(0))) return false;
    }
  }
  return true;
}

}  // namespace

SwitchModel::SwitchModel(const Fabric& fabric, const Routing& routing, bool ignore_path_sls, bool ignore_groups)
    : fabric_(fabric),
      routing_(routing),
      sl_count_(ignore_path_sls ? 1 : routing.path_sls.highest().index() + 1),
      is_adaptive_(!ignore_groups && routing.adapts(fabric)),
      far_end_(fabric.switch_ports().size()),
      island_of_(fabric.switches().size(), kNoIsland) {
  std::size_t sls_in_use = sl_count_;
  for (const MulticastTree& tree : routing.multicast) sls_in_use = std::max(sls_in_use, tree.sl.index() + 1);
  lane_count_ = lanes_for(sls_in_use);
  for (const PortId id : fabric.switch_ports()) {
    const Port& port = fabric.port(id);
    if (port.peer.valid()) far_end_[id] = {fabric.peer_switch(id), fabric.port(port.peer).number};
  }
  for (const SwitchId id : fabric.switches()) {
    sl0_is_lane0_ = sl0_is_lane0_ && keeps_sl0_on_lane0(fabric, routing.sl2vl, id);
    most_ports_ = std::max(most_ports_, fabric.ports(id).size());
    if (island_of_[id] == kNoIsland) flood_island(id);
  }
}

void SwitchModel::flood_island(SwitchId start) {
  island_of_[start] = island_count_;
  for (std::vector<SwitchId> open{start}; !open.empty();) {
    const SwitchId id = open.back();
    open.pop_back();
    for (const PortId port : fabric_.ports(id)) {
      const SwitchId peer = fabric_.peer_switch(port);
      if (!peer.valid() || island_of_[peer] != kNoIsland) continue;
      island_of_[peer] = island_count_;
      open.push_back(peer);
    }
  }
  ++island_count_;
}

std::size_t SwitchModel::lanes_for(std::size_t sls) const {
  std::size_t lanes = 1;
  for (const SwitchId id : fabric_.switches()) lanes = std::max(lanes, lanes_of(fabric_, routing_.sl2vl, id, sls));
  return lanes;
}

EndpointId SwitchModel::owner_in(std::size_t island, Lid lid) const {
  if (!fabric_.owner(lid).valid()) return {};
  for (const EndpointId id : fabric_.planes(fabric_.owner(lid))) {
    if (const SwitchId home = fabric_.endpoint(id).home; home.valid() && island_of_[home] == island) return id;
  }
  return {};
}

bool SwitchModel::is_meant_for_every_plane(EndpointId id) const {
  const Endpoint& endpoint = fabric_.endpoint(id);
  if (endpoint.plane_count > 1) return true;
  if (!fabric_.has_planes() || !endpoint.is_host() || !endpoint.home.valid()) return false;
  const Link& link = fabric_.port(endpoint.port).link;  // one whose rate is unknown may be a plane's too
  return link.width <= 1 && (link.speed == Speed::kXdr || link.speed == Speed::kUnknown);
}

bool SwitchModel::sends_strays(EndpointId id) const {
  const Endpoint& endpoint = fabric_.endpoint(id);
  return fabric_.has_planes() && (endpoint.is_host() || endpoint.plane_count > 1);
}

bool SwitchModel::may_forward_strays() const {
  if (!fabric_.has_planes()) return false;
  std::vector<std::vector<SwitchId>> islands(island_count_);
  for (const SwitchId id : fabric_.switches()) islands[island_of_[id]].push_back(id);
  const ForwardingTables& tables = routing_.tables;
  for (std::size_t island = 0; island < island_count_; ++island) {
    for (const Lid lid : lids_in_use(fabric_)) {
      if (owner_in(island, lid).valid()) continue;
      const auto forwards = [&](SwitchId id) { return tables.port(id, lid).valid() || tables.is_unknown(id, lid); };
      if (std::ranges::any_of(islands[island], forwards)) return true;
    }
  }
  return false;
}

}  // namespace ibweave::verify
