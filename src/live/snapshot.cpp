#include "live/snapshot.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "graph/breadth_first.h"

namespace ibweave::live {

Snapshot::Snapshot(std::shared_ptr<const Fabric> fabric, pipeline::VerifiedRouting verified)
    : fabric_(std::move(fabric)), verified_(std::move(verified)) {
  for (const MulticastTree& tree : routing().multicast) trees_.emplace_back(*fabric_, tree);
}

Snapshot::RootedTree::RootedTree(const Fabric& fabric, const MulticastTree& tree)
    : to_parent(fabric.switches().size()), depth(to_parent.size()), root(to_parent.size()) {
  IdVector<PortId, bool> in_tree(fabric.switch_ports().size());
  for (const PortId port : tree.ports) in_tree[port] = fabric.peer_switch(port).valid();
  for (const SwitchId start : fabric.switches()) {
    if (root[start].valid()) continue;
    root[start] = start;
    breadth_first(root.size(), std::span(&start, 1), [&](SwitchId id, auto reach) {
      for (const PortId port : fabric.ports(id)) {
        const SwitchId child = fabric.peer_switch(port);
        if (!in_tree[port] || !reach(child)) continue;
        root[child] = start;
        to_parent[child] = fabric.port(port).peer;
        depth[child] = depth[id] + 1;
      }
    });
  }
}

/// The deepest member climbs a step, until all of an island have met.
std::vector<PortId> Snapshot::multicast_cables(std::span<const SwitchId> members, Lid mlid) const {
  const RootedTree& whole = trees_.front();
  const RootedTree& own = trees_[mlid.index() % trees_.size()];
  const bool joins_them =
      std::ranges::all_of(members, [&](SwitchId id) { return own.root[id] == own.root[members[0]]; });
  const RootedTree& tree = joins_them ? own : whole;
  std::map<SwitchId, std::set<std::pair<std::size_t, SwitchId>, std::greater<>>> by_island;
  for (const SwitchId id : members) by_island[tree.root[id]].emplace(tree.depth[id], id);
  std::vector<PortId> ports;
  for (auto& [root, climbers] : by_island) {
    while (climbers.size() > 1) {
      const auto [depth, id] = *climbers.begin();
      climbers.erase(climbers.begin());
      ports.insert(ports.end(), {tree.to_parent[id], fabric_->port(tree.to_parent[id]).peer});
      climbers.emplace(depth - 1, fabric_->peer_switch(tree.to_parent[id]));
    }
  }
  return ports;
}

/// Without path SLs, all SLs take the same turns. With them, an SL that no path has may still share SL 0's lanes.
bool Snapshot::carries_multicast_on(Sl sl) const {
  if (sl == Sl(0) || routing().path_sls.all_zero()) return true;
  for (const PortId in : fabric_->switch_ports()) {
    const SwitchId id = fabric_->as_switch(fabric_->port(in).node);
    for (const PortId out : fabric_->ports(id)) {
      const std::optional row = routing().sl2vl.map(id, fabric_->port(in).number, fabric_->port(out).number);
      if (row && row->lane(sl) != row->lane(Sl(0))) return false;
    }
  }
  return true;
}

}  // namespace ibweave::live
