#include "fabric/inactive_cables.h"

#include <map>

#include "fabric/builder.h"
#include "fabric/switch_graph.h"

namespace ibweave::inline fabric {

std::vector<PortId> dispensable_cables(const Fabric& fabric, const std::vector<PortId>& inactive) {
  IdVector<PortId, bool> left_out(fabric.ports().size());
  for (const PortId id : inactive) left_out[id] = left_out[fabric.port(id).peer] = true;
  const IdVector<SwitchId, std::size_t> island = number_islands(fabric, find_islands(fabric, left_out));
  std::vector<PortId> dispensable = inactive;
  std::erase_if(dispensable, [&](PortId id) {
    const SwitchId near = fabric.as_switch(fabric.port(id).node);
    const SwitchId far = fabric.peer_switch(id);
    return !near.valid() || !far.valid() || island[near] != island[far];
  });
  return dispensable;
}

PortId port_at(const Fabric& fabric, const InactiveCable::End& end) {
  const NodeId node = fabric.find_node(end.node);
  return node.valid() ? fabric.port_id(node, end.port) : PortId();
}

std::vector<PortId> inactive_cables_in(const Fabric& fabric) {
  std::vector<PortId> cables;
  for (const InactiveCable& cable : fabric.capture().inactive_cables) {
    const PortId id = port_at(fabric, cable.ends[0]);
    if (id.valid() && fabric.port(id).peer.valid()) cables.push_back(id);
  }
  return cables;
}

Fabric with_inactive_cables(const Fabric& fabric) {
  FabricBuilder builder = to_builder(fabric);
  forget_assigned_lids(fabric, builder);
  std::map<Guid, DraftId> switches;
  for (const DraftId id : builder.nodes.ids()) {
    if (builder.nodes[id].node.kind == NodeKind::kSwitch) switches[builder.nodes[id].node.guid] = id;
  }
  for (const auto& [ends, link] : fabric.capture().inactive_cables) {
    if (!switches.contains(ends[0].node) || !switches.contains(ends[1].node)) continue;
    builder.connect({switches[ends[0].node], ends[0].port}, {switches[ends[1].node], ends[1].port}, link);
  }
  Warnings given_already;
  return builder.build(given_already);
}

}  // namespace ibweave::inline fabric
