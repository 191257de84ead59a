#include "analysis/group_findings.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "graph/disjoint_sets.h"
#include "support/parallel.h"

namespace ibweave::analysis {
namespace {

/// In rising order.
std::vector<SwitchId> switches_behind(const Fabric& fabric, SwitchId at, const PortSet& ports) {
  std::vector<SwitchId> next;
  ports.for_each([&](PortNumber number) {
    const PortId link = fabric.port_id(at, number);
    if (link.valid() && fabric.peer_switch(link).valid()) next.push_back(fabric.peer_switch(link));
  });
  std::ranges::sort(next);
  return next;
}

/// For each switch, the lowest of those that some group leads to together with it, or with one of those.
IdVector<SwitchId, SwitchId> find_alternatives(const Fabric& fabric, const AdaptiveGroups& groups) {
  DisjointSets<SwitchId> sets(fabric.switches().size());
  IdVector<PortSetId, SwitchId> met_at(groups.sets().size());
  for (const SwitchId at : fabric.switches()) {
    for (const AdaptiveGroup& group : groups.of(at)) {
      if (std::exchange(met_at[group.ports], at) == at) continue;
      const std::vector<SwitchId> next = switches_behind(fabric, at, groups.ports(group.ports));
      for (const SwitchId id : next) sets.unite(next.front(), id);
    }
  }
  IdVector<SwitchId, SwitchId> lowest;
  for (const SwitchId id : fabric.switches()) lowest.add(sets.find(id));
  return lowest;
}

class GroupInspector {
 public:
  GroupInspector(const Fabric& fabric, const Routing& routing)
      : fabric_(fabric), routing_(routing), alternatives_(find_alternatives(fabric, routing.groups)) {}

  [[nodiscard]] std::vector<GroupFinding> inspect(SwitchId at) const {
    std::vector<GroupFinding> findings;
    std::set<PortSetId> suspects;
    for (const auto& [set, use] : distinct_groups(at)) {
      const PortSet& ports = routing_.groups.ports(set);
      const PortSet dead = dead_ports(at, ports);
      if (ports.empty() || !dead.empty())
        findings.push_back(
            {ports.empty() ? GroupFault::kEmpty : GroupFault::kDeadPort, at, use.group, use.groups, use.example, dead});
      if (could_be_wider(at, ports)) suspects.insert(set);
    }
    if (!suspects.empty()) add_missing_ports(at, suspects, findings);
    return findings;
  }

 private:
  /// A quick test that holds for every group that lacks a port, and on a whole tree for no other.
  [[nodiscard]] bool could_be_wider(SwitchId at, const PortSet& ports) const {
    const std::vector<SwitchId> next = switches_behind(fabric_, at, ports);
    for (const PortId link : next.empty() ? IdRange<PortId>(0, 0) : fabric_.ports(at)) {
      const SwitchId neighbour = fabric_.peer_switch(link);
      if (neighbour.valid() && !ports.contains(fabric_.port(link).number) &&
          alternatives_[neighbour] == alternatives_[next.front()])
        return true;
    }
    return false;
  }

  /// A group may rightly lack a port for one destination, and wrongly for another.
  void add_missing_ports(SwitchId at, const std::set<PortSetId>& suspects, std::vector<GroupFinding>& findings) const {
    std::set<std::pair<std::uint16_t, SwitchId>> tried;
    std::map<PortSet, std::pair<Lid, std::set<std::uint16_t>>> by_lack;
    for (const Lid lid : lids_in_use(fabric_)) {
      const AdaptiveGroup& group = routing_.groups.group(at, lid);
      if (!suspects.contains(group.ports) ||
          !tried.emplace(group.number, fabric_.endpoint(fabric_.owner(lid)).home).second)
        continue;
      if (const PortSet lacked = missing_ports(at, lid); !lacked.empty())
        by_lack.try_emplace(lacked, lid, std::set<std::uint16_t>()).first->second.second.insert(group.number);
    }
    for (const auto& [lacked, found] : by_lack) {
      const auto& [lid, numbers] = found;
      findings.push_back(
          {GroupFault::kMissingPort, at, routing_.groups.group(at, lid).number, numbers.size(), lid, lacked});
    }
  }

  [[nodiscard]] std::map<PortSetId, GroupFinding> distinct_groups(SwitchId at) const {
    const IdVector<GroupPlace, AdaptiveGroup>& groups = routing_.groups.of(at);
    IdVector<GroupPlace, Lid> example(groups.size());
    const std::span<const std::uint16_t> row = routing_.groups.raw_row(at);
    for (std::size_t lid = row.size(); lid-- > 1;)
      example[GroupPlace(row[lid] & AdaptiveGroups::kMostPerSwitch)] = Lid(lid);
    std::map<PortSetId, GroupFinding> distinct;
    for (const GroupPlace place : IdRange<GroupPlace>(1, groups.size())) {
      const GroupFinding use{.group = groups[place].number, .groups = 0, .example = example[place]};
      GroupFinding& first = distinct.try_emplace(groups[place].ports, use).first->second;
      if (!first.example.valid() && use.example.valid())
        std::tie(first.group, first.example) = std::tie(use.group, use.example);
      ++first.groups;
    }
    return distinct;
  }

  [[nodiscard]] PortSet dead_ports(SwitchId at, const PortSet& ports) const {
    PortSet dead;
    ports.for_each([&](PortNumber number) {
      const PortId link = fabric_.port_id(at, number);
      if (number != kManagementPort && (!link.valid() || !fabric_.port(link).peer.valid())) dead.add(number);
    });
    return dead;
  }

  [[nodiscard]] std::vector<SwitchId> next_switches(SwitchId at, Lid lid) const {
    return switches_behind(fabric_, at, routing_.groups.ports(at, lid));
  }

  /// Whether a switch's group holds the far end of this link, and also leads to one of `next`.
  [[nodiscard]] bool peer_sends_back_over(PortId link, Lid lid, const std::vector<SwitchId>& next) const {
    const SwitchId peer = fabric_.peer_switch(link);
    if (!peer.valid() || !routing_.groups.ports(peer, lid).contains(fabric_.port(fabric_.port(link).peer).number))
      return false;
    return std::ranges::any_of(next_switches(peer, lid),
                               [&](SwitchId id) { return std::ranges::binary_search(next, id); });
  }

  [[nodiscard]] PortSet missing_ports(SwitchId at, Lid lid) const {
    const std::vector<SwitchId> next = next_switches(at, lid);
    const PortSet& own = routing_.groups.ports(at, lid);
    PortSet missing;
    for (const PortId link : fabric_.ports(at)) {
      const Port& port = fabric_.port(link);
      const SwitchId neighbour = fabric_.peer_switch(link);
      if (!neighbour.valid() || own.contains(port.number)) continue;
      if (routing_.choices(neighbour, lid).contains(fabric_.port(port.peer).number)) continue;
      for (const PortId onward : fabric_.ports(neighbour)) {
        if (!peer_sends_back_over(onward, lid, next)) continue;
        missing.add(port.number);
        break;
      }
    }
    return missing;
  }

  const Fabric& fabric_;
  const Routing& routing_;
  IdVector<SwitchId, SwitchId> alternatives_;
};

}  // namespace

std::vector<GroupFinding> find_odd_groups(const Fabric& fabric, const Routing& routing) {
  if (routing.groups.empty()) return {};
  const GroupInspector inspector(fabric, routing);
  std::vector<std::vector<GroupFinding>> by_switch(fabric.switches().size());
  parallel_for(by_switch.size(), [&](std::size_t i) { by_switch[i] = inspector.inspect(SwitchId(i)); });
  std::vector<GroupFinding> all;
  for (const std::vector<GroupFinding>& some : by_switch) all.insert(all.end(), some.begin(), some.end());
  std::ranges::stable_sort(
      all, {}, [](const GroupFinding& one) { return std::tuple(one.fault, !one.example.valid(), one.at, one.group); });
  return all;
}

}  // namespace ibweave::analysis
