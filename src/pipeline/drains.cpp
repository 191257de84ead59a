#include "pipeline/drains.h"

#include <algorithm>

#include <fmt/core.h>

#include "fabric/chassis.h"
#include "fabric/describe.h"
#include "support/text.h"
#include "tables/link_loads.h"

namespace ibweave::pipeline {

Equipment cables_in_use(const Fabric& fabric, const ForwardingTables& tables) {
  std::vector<EndpointId> senders = fabric.endpoints().to_vector();
  std::erase_if(senders, [&](EndpointId id) { return !fabric.endpoint(id).sends_data(); });
  Equipment used;
  for (const EndpointId id : senders) used.cables.push_back(fabric.endpoint(id).port);
  for (std::size_t offset = 0; offset < std::size_t{1} << fabric.max_lmc(); ++offset) {
    const LinkLoads loads = count_routes(fabric, tables, senders, offset);
    std::ranges::copy_if(loads.ids().to_vector(), std::back_inserter(used.cables),
                         [&](PortId link) { return loads[link] > 0; });
  }
  const NextHops routes(fabric, tables);
  const std::vector<SourceGroup> groups = group_by_home(fabric, senders);
  for (const EndpointId id : senders) {
    if (fabric.endpoint(id).is_host()) continue;  // count_routes() goes to hosts alone
    for (const Lid lid : fabric.endpoint(id).lids()) {
      for (const SourceGroup& group : groups)
        routes.follow(group.home, lid, [&](PortId link) { used.cables.push_back(link); });
    }
  }
  return used;
}

Drained find_drained(const Fabric& fabric, const Equipment& candidates, const ForwardingTables& tables,
                     std::span<const MulticastTree> trees) {
  Equipment used = cables_in_use(fabric, tables);
  for (const MulticastTree& tree : trees) std::ranges::copy(tree.ports, std::back_inserter(used.cables));
  const IdVector<PortId, bool> is_candidate = cable_ends_of(fabric, candidates);
  const IdVector<PortId, bool> is_used = cable_ends_of(fabric, used);
  const auto has_any = [&](SwitchId id, const IdVector<PortId, bool>& marks) {
    return std::ranges::any_of(fabric.ports(id).to_vector(), [&](PortId port) { return bool{marks[port]}; });
  };
  const auto is_idle = [&](SwitchId id) { return !has_any(id, is_used); };
  const auto is_drained = [&](SwitchId id) { return is_idle(id) && has_any(id, is_candidate); };

  Drained drained;
  IdVector<SwitchId, bool> is_told(fabric.switches().size());
  for (const Chassis& chassis : find_chassis(fabric)) {
    if (!std::ranges::all_of(chassis.switches, is_idle) || std::ranges::none_of(chassis.switches, is_drained)) continue;
    drained.chassis.push_back(chassis.name);
    for (const SwitchId id : chassis.switches) is_told[id] = true;
  }
  for (const SwitchId id : fabric.switches()) {
    if (!is_told[id] && is_drained(id)) drained.switches.push_back(id);
  }
  for (const PortId end : fabric.cables()) {
    const SwitchId far = fabric.peer_switch(end);  // switches have the lower ends
    if (far.valid() && is_candidate[end] && !is_used[end] && !is_idle(far) && !is_idle(fabric.switch_at(end)))
      drained.cables.push_back(end);
  }
  return drained;
}

std::vector<std::string> describe(const Fabric& fabric, const Drained& drained) {
  std::vector<std::string> lines;
  const auto add = [&](std::string_view name) {
    lines.push_back(fmt::format("{}: no host route is left; safe to power off", name));
  };
  for (const std::string& name : drained.chassis) add(fmt::format("chassis \"{}\"", printable(name)));
  for (const SwitchId id : drained.switches) add(name_of(fabric, id));
  for (const PortId end : drained.cables) add(name_of_cable(fabric, end));
  return lines;
}

}  // namespace ibweave::pipeline
