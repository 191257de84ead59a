#include "report/fabric_data.h"

#include <map>

#include "fabric/chassis.h"
#include "fabric/describe.h"
#include "fabric/workload.h"
#include "support/text.h"
#include "tables/next_hops.h"
#include "topology/places.h"

namespace ibweave::report {
namespace {

using ChassisOf = IdVector<SwitchId, const Chassis*>;

/// "leaf3", "core1/L17/U2", or the GUID where the description says nothing.
std::string short_name(const Node& node, const Chassis* chassis) {
  if (has_factory_name(node)) return to_string(node.guid);
  const ChipName chip = chip_name(node);
  if (chip.position.empty() || (chassis == nullptr && chip.slot().empty())) return printable(switch_name(node));
  return printable(std::string(chip.chassis) + "/" + std::string(chip.position));
}

/// No two are alike.
IdVector<SwitchId, std::string> switch_labels(const Fabric& fabric, const ChassisOf& chassis_of) {
  IdVector<SwitchId, std::string> labels;
  std::map<std::string, std::size_t> bearers;
  for (const SwitchId id : fabric.switches())
    ++bearers[labels[labels.add(short_name(fabric.node(id), chassis_of[id]))]];
  for (const SwitchId id : fabric.switches()) {
    if (bearers.at(labels[id]) > 1) labels[id] += " " + to_string(fabric.node(id).guid);
  }
  return labels;
}

PageJson switch_list(const Fabric& fabric, const topology::Places& places, const std::vector<Chassis>& all_chassis) {
  ChassisOf chassis_of(fabric.switches().size());
  for (const Chassis& chassis : all_chassis) {
    for (const SwitchId id : chassis.switches) chassis_of[id] = &chassis;
  }
  const IdVector<SwitchId, std::string> labels = switch_labels(fabric, chassis_of);
  PageJson list = PageJson::array();
  for (const SwitchId id : fabric.switches()) {
    const Node& node = fabric.node(id);
    const Endpoint& own = fabric.endpoint(Fabric::endpoint_of(id));
    const topology::Place& place = places.of[id];
    list.push_back({printable(node.description), labels[id], to_string(node.guid), own.lid.index(), own.lid_count(),
                    node.port_count, place.island, place.level ? PageJson(*place.level) : PageJson(), place.pod,
                    place.coordinates,
                    chassis_of[id] != nullptr ? PageJson(chassis_of[id] - all_chassis.data()) : PageJson()});
  }
  return list;
}

/// Two adapters that are cabled to each other have no switch, but the other's LID in place of its port.
PageJson adapter_list(const Fabric& fabric, const std::vector<EndpointId>& adapters) {
  PageJson list = PageJson::array();
  for (const EndpointId id : adapters) {
    const Endpoint& adapter = fabric.endpoint(id);
    const Port& port = fabric.port(adapter.port);
    const EndpointId peer = adapter.home.valid() ? EndpointId() : direct_peer(fabric, id);
    list.push_back(
        {unquoted_name_of(fabric, adapter.node), to_string(adapter.guid), adapter.lid.index(), adapter.lid_count(),
         port.number.index(), adapter.home.valid() ? PageJson(adapter.home.index()) : PageJson(),
         peer.valid() ? fabric.endpoint(peer).lid.index() : adapter.home_port.index(), to_string(port.link)});
    if (const Guid guid = fabric.node(adapter.node).guid; guid != adapter.guid) list.back().push_back(to_string(guid));
  }
  return list;
}

std::vector<EndpointId> routers_and_aggregation_nodes(const Fabric& fabric) {
  std::vector<EndpointId> found;
  for (const EndpointId id : fabric.endpoints()) {
    if (const Role role = fabric.endpoint(id).role; role != Role::kSwitch && role != Role::kHost) found.push_back(id);
  }
  return found;
}

PageJson cable_list(const Fabric& fabric) {
  PageJson list = PageJson::array();
  for (const PortId id : cables_between_switches(fabric)) {
    const Port& near = fabric.port(id);
    const Port& far = fabric.port(near.peer);
    list.push_back(
        {near.node.index(), near.number.index(), far.node.index(), far.number.index(), to_string(near.link)});
  }
  return list;
}

/// For each switch, what its front panel says at the ports where that is not their number.
PageJson port_label_list(const Fabric& fabric) {
  PageJson list = PageJson::array();
  for (const SwitchId id : fabric.switches()) {
    PageJson& labels = list.emplace_back(PageJson::object());
    for (const PortId port : fabric.ports(id)) {
      const std::string number = std::to_string(fabric.port(port).number.index());
      if (const std::string_view label = fabric.label(port); !label.empty() && label != number)
        labels[number] = printable(label);
    }
  }
  return list;
}

}  // namespace

std::vector<PortId> cables_between_switches(const Fabric& fabric) {
  std::vector<PortId> cables = fabric.cables();
  std::erase_if(cables, [&](PortId id) { return !fabric.peer_switch(id).valid(); });
  return cables;
}

PageJson fabric_data(const Fabric& fabric) {
  const topology::Places places = topology::find_places(fabric);
  const std::vector<Chassis> all_chassis = find_chassis(fabric);
  PageJson chassis_names = PageJson::array();
  for (const Chassis& chassis : all_chassis) chassis_names.push_back(printable(chassis.name));
  PageJson made_up_lids = PageJson::array();
  for (const EndpointId id : fabric.endpoints()) {
    if (fabric.endpoint(id).lid_was_assigned) made_up_lids.push_back(fabric.endpoint(id).lid.index());
  }
  return {{"shape", places.shape},
          {"madeUpLids", std::move(made_up_lids)},
          {"switches", switch_list(fabric, places, all_chassis)},
          {"chassis", std::move(chassis_names)},
          {"hosts", adapter_list(fabric, hosts_by_name(fabric))},
          {"others", adapter_list(fabric, routers_and_aggregation_nodes(fabric))},
          {"cables", cable_list(fabric)},
          {"portLabels", port_label_list(fabric)}};
}

}  // namespace ibweave::report
