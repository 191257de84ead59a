#include "fabric/builder.h"

#include <utility>

#include "fabric/limits.h"
#include "support/assert.h"
#include "support/text.h"

namespace ibweave {
inline namespace fabric {
namespace {

/// Anyone can write a description, and a false one would take a host out of the proof.
bool is_made_to_aggregate(const Node& node) {
  return node.kind == NodeKind::kCa &&
         (node.device_id == kAggregationNodeDevice || trim(node.description) == kAggregationNodeName);
}

}  // namespace

DraftId FabricBuilder::add_node(Node node, const Location& origin) {
  check_node_total(nodes.size() + 1, origin);
  const DraftId id = nodes.add({});
  define_node(id, std::move(node), origin);
  return id;
}

void FabricBuilder::define_node(DraftId id, Node node, const Location& origin) {
  check_description(node.description, origin);
  const bool aggregates = is_made_to_aggregate(node);
  nodes[id] = {std::move(node), origin, aggregates};
}

void FabricBuilder::set_address(DraftPort port, const Address& address, const Location& origin) {
  check_port_total(addresses.size() / 2, origin);  // some formats repeat an address at the far end
  addresses.push_back({port, address, origin});
}

void FabricBuilder::connect(DraftPort near, DraftPort far, Link link, const Location& origin, LinkState state) {
  check_port_total(cables.size() + 1, origin);
  cables.push_back({near, far, link, origin, state});
}

void FabricBuilder::set_label(DraftPort port, std::string text) {
  check_description(text, nodes[port.node].origin);
  labels.push_back({port, std::move(text)});
}

FabricBuilder copy_ports(const Fabric& fabric, std::span<const PortId> ports, const IdVector<PortId, bool>& left_out) {
  FabricBuilder builder;
  IdVector<NodeId, DraftId> draft(fabric.nodes().size());
  const auto is_cabled = [&](PortId id) { return fabric.port(id).peer.valid() && (left_out.empty() || !left_out[id]); };
  for (const PortId id : ports) {
    const NodeId node = fabric.port(id).node;
    if (draft[node].valid() || !(is_cabled(id) || fabric.switch_at(id).valid())) continue;
    draft[node] = builder.add_node(fabric.node(node));
    builder.nodes[draft[node]].had_namesake = fabric.has_namesake(node);
  }
  const auto draft_port = [&](PortId id) { return DraftPort{draft[fabric.port(id).node], fabric.port(id).number}; };
  for (const PortId id : ports) {
    const Port& port = fabric.port(id);
    if (!draft[port.node].valid()) continue;
    IBWEAVE_ASSERT(!is_cabled(id) || draft_port(port.peer).node.valid());
    if (is_cabled(id) && id < port.peer) builder.connect(draft_port(id), draft_port(port.peer), port.link);
    if (!fabric.label(id).empty()) builder.set_label(draft_port(id), std::string(fabric.label(id)));
    if (!port.endpoint.valid() || !(is_cabled(id) || port.number == kManagementPort)) continue;
    const Endpoint& endpoint = fabric.endpoint(port.endpoint);
    builder.set_address(draft_port(id), {endpoint.guid, endpoint.lid.index(), endpoint.lmc});
    builder.nodes[draft[port.node]].is_aggregation_node = endpoint.role == Role::kAggregationNode;
    builder.nodes[draft[port.node]].had_planes |= endpoint.plane_count > 1;
  }
  return builder;
}

IdVector<PortId, bool> cable_ends_of(const Fabric& fabric, const Equipment& equipment) {
  IdVector<PortId, bool> marks(fabric.ports().size());
  const auto mark = [&](PortId port) {
    if (fabric.port(port).peer.valid()) marks[port] = marks[fabric.port(port).peer] = true;
  };
  std::ranges::for_each(equipment.cables, mark);
  for (const NodeId node : equipment.nodes) {
    for (const PortId port : fabric.ports(node)) mark(port);
  }
  return marks;
}

FabricBuilder to_builder(const Fabric& fabric, const Equipment& removed) {
  IdVector<NodeId, bool> is_removed(fabric.nodes().size());
  for (const NodeId node : removed.nodes) is_removed[node] = true;
  std::vector<PortId> ports = fabric.ports().to_vector();
  std::erase_if(ports, [&](PortId id) { return is_removed[fabric.port(id).node]; });
  FabricBuilder builder = copy_ports(fabric, ports, cable_ends_of(fabric, removed));
  builder.capture = fabric.capture();
  return builder;
}

void forget_assigned_lids(const Fabric& fabric, FabricBuilder& builder) {
  for (FabricBuilder::DraftAddress& draft : builder.addresses) {
    const EndpointId owner = fabric.owner(Lid(draft.address.lid));
    if (owner.valid() && fabric.endpoint(owner).lid_was_assigned) draft.address.lid = 0;
  }
}

}  // namespace fabric
}  // namespace ibweave
