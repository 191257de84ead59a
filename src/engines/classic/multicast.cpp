#include "engines/classic/multicast.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "engines/classic/orders.h"
#include "fabric/describe.h"
#include "fabric/switch_graph.h"
#include "support/text.h"

namespace ibweave::engines {
namespace {

constexpr std::size_t kMaxDepth = 64;

/// The first switch whose farthest member is nearest; none if no switch has a way to all.
SwitchId central_switch(const Fabric& fabric, const MinHopTables& min_hops, std::span<const SwitchId> switches,
                        std::span<const EndpointId> members) {
  std::map<SwitchId, bool> home_is_member;
  for (const EndpointId id : members)
    home_is_member[fabric.endpoint(id).home] |= fabric.endpoint(id).role == Role::kSwitch;
  const std::vector<std::pair<SwitchId, bool>> homes(home_is_member.begin(), home_is_member.end());
  SwitchId root;
  int least = kNoPath;
  for (const SwitchId id : switches) {
    int farthest = 0;
    for (const auto& [home, is_member] : homes)
      farthest = std::max(farthest, min_hops.distance(id, home) + (is_member ? 0 : 1));
    if (farthest >= least) continue;
    least = farthest;
    root = id;
  }
  return root;
}

/// Adds the ports from `root` to a member. False if the way is too long for OpenSM.
bool add_branch(const Fabric& fabric, const MinHopTables& min_hops, SwitchId root, const Endpoint& member,
                std::set<PortId>& ports) {
  std::vector<PortNumber> best;
  SwitchId at = root;
  for (std::size_t depth = 1; at != member.home; ++depth) {
    min_hops.list_best(at, member.home, best);
    if (best.empty() || depth + 1 == kMaxDepth) return false;
    const PortId out = fabric.port_id(at, best[0]);
    ports.insert({out, fabric.port(out).peer});
    at = fabric.peer_switch(out);
  }
  ports.insert(fabric.port_id(at, member.home_port));
  return true;
}

}  // namespace

std::variant<std::vector<MulticastTree>, Refusal> classic_multicast_trees(const Fabric& fabric,
                                                                          const MinHopTables& min_hops,
                                                                          std::span<const MulticastGroup> groups) {
  std::vector<MulticastTree> trees;
  if (groups.empty()) return trees;
  const std::vector<SwitchId> switches = switches_in_opensm_order(fabric);
  for (const MulticastGroup& group : groups) {
    std::set<PortId> ports;
    for (const std::vector<EndpointId>& members : members_by_island(fabric, group)) {
      const SwitchId root = central_switch(fabric, min_hops, switches, members);
      if (!root.valid()) return Refusal{fmt::format("no switch has a way to all members of {}", excerpt(group.name))};
      for (const EndpointId id : members) {
        if (add_branch(fabric, min_hops, root, fabric.endpoint(id), ports)) continue;
        return Refusal{fmt::format("{} would be left out of {}, being {} switches or more from its root, {}",
                                   name_of(fabric, id), excerpt(group.name), kMaxDepth, name_of(fabric, root))};
      }
    }
    trees.push_back({group.mlid, group.sl, {ports.begin(), ports.end()}});
  }
  return trees;
}

}  // namespace ibweave::engines
