#include "live/snapshot.h"

#include <functional>
#include <map>
#include <set>
#include <utility>

#include "graph/breadth_first.h"

namespace ibweave::live {

Snapshot::Snapshot(Fabric fabric, pipeline::VerifiedRouting verified)
    : fabric_(std::move(fabric)),
      verified_(std::move(verified)),
      to_parent_(fabric_.switches().size()),
      depth_(to_parent_.size()),
      root_(to_parent_.size()) {
  IdVector<PortId, bool> in_tree(fabric_.switch_ports().size());
  for (const PortId port : routing().escape_tree) in_tree[port] = in_tree[fabric_.port(port).peer] = true;
  for (const SwitchId root : fabric_.switches()) {
    if (root_[root].valid()) continue;
    root_[root] = root;
    breadth_first(root_.size(), std::span(&root, 1), [&](SwitchId id, auto reach) {
      for (const PortId port : fabric_.ports(id)) {
        const SwitchId child = fabric_.peer_switch(port);
        if (!in_tree[port] || !reach(child)) continue;
        root_[child] = root;
        to_parent_[child] = fabric_.port(port).peer;
        depth_[child] = depth_[id] + 1;
      }
    });
  }
}

Sl Snapshot::path_sl(Lid source, Lid destination, Sl wish) const {
  if (routing().path_sls.all_zero()) return wish;
  if (!fabric_.owner(source).valid() || !fabric_.owner(destination).valid()) return Sl(0);
  return routing().path_sls.sl(fabric_.endpoint(fabric_.owner(source)).node, destination);
}

/// The deepest member climbs a step, until all of an island have met.
std::vector<PortId> Snapshot::multicast_cables(std::span<const SwitchId> members) const {
  std::map<SwitchId, std::set<std::pair<std::size_t, SwitchId>, std::greater<>>> by_island;
  for (const SwitchId id : members) by_island[root_[id]].emplace(depth_[id], id);
  std::vector<PortId> ports;
  for (auto& [root, climbers] : by_island) {
    while (climbers.size() > 1) {
      const auto [depth, id] = *climbers.begin();
      climbers.erase(climbers.begin());
      ports.insert(ports.end(), {to_parent_[id], fabric_.port(to_parent_[id]).peer});
      climbers.emplace(depth - 1, fabric_.peer_switch(to_parent_[id]));
    }
  }
  return ports;
}

/// Without path SLs, all SLs take the same turns. With them, an SL that no path has may still share SL 0's lanes.
bool Snapshot::carries_multicast_on(Sl sl) const {
  if (sl == Sl(0) || routing().path_sls.all_zero()) return true;
  for (const PortId in : fabric_.switch_ports()) {
    const SwitchId id = fabric_.as_switch(fabric_.port(in).node);
    for (const PortId out : fabric_.ports(id)) {
      const std::optional row = routing().sl2vl.map(id, fabric_.port(in).number, fabric_.port(out).number);
      if (row && row->lane(sl) != row->lane(Sl(0))) return false;
    }
  }
  return true;
}

}  // namespace ibweave::live
