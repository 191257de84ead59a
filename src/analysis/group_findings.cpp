#include "analysis/group_findings.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "support/parallel.h"

namespace ibweave::analysis {
namespace {

class GroupInspector {
 public:
  GroupInspector(const Fabric& fabric, const Routing& routing) : fabric_(fabric), routing_(routing) {}

  [[nodiscard]] std::vector<GroupFinding> inspect(SwitchId at) const {
    std::vector<GroupFinding> findings;
    for (const auto& [set, use] : distinct_groups(at)) {
      const PortSet& ports = routing_.groups.ports(set);
      const auto report = [&, &use = use](GroupFault fault, const PortSet& culprits) {
        findings.push_back({fault, at, use.group, use.groups, use.example, culprits});
      };
      if (ports.empty()) report(GroupFault::kEmpty, {});
      if (const PortSet dead = dead_ports(at, ports); !dead.empty()) report(GroupFault::kDeadPort, dead);
      if (ports.empty() || !use.example.valid()) continue;
      if (const PortSet lacked = missing_ports(at, use.example); !lacked.empty())
        report(GroupFault::kMissingPort, lacked);
    }
    return findings;
  }

 private:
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

  /// The switches that a switch's group leads to, in rising order.
  [[nodiscard]] std::vector<SwitchId> next_switches(SwitchId at, Lid lid) const {
    std::vector<SwitchId> next;
    routing_.groups.ports(at, lid).for_each([&](PortNumber number) {
      const PortId link = fabric_.port_id(at, number);
      if (link.valid() && fabric_.peer_switch(link).valid()) next.push_back(fabric_.peer_switch(link));
    });
    std::ranges::sort(next);
    return next;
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
