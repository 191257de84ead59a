#include <fmt/core.h>

#include "fabric/describe.h"
#include "fabric/inactive_cables.h"
#include "formats/graph/graph_values.h"

namespace ibweave::formats {
namespace {

/// 0 is what the reader takes where nothing is given.
void add_number(Attributes& attributes, const std::string& key, std::uint64_t value) {
  if (value != 0) attributes[key] = std::to_string(value);
}

void add_address(const Fabric& fabric, const Endpoint& endpoint, const std::string& prefix, Attributes& attributes) {
  const Guid implied{raw(fabric.node(endpoint.node).guid) + fabric.port(endpoint.port).number.index()};
  if (endpoint.guid != implied) attributes[prefix + "port_guid"] = to_string(endpoint.guid);
  add_number(attributes, prefix + "lid", endpoint.lid_was_assigned ? 0 : endpoint.lid.index());
  add_number(attributes, prefix + "lmc", endpoint.lmc);
}

PlainGraph::Node graph_node(const Fabric& fabric, const topology::Places& places, NodeId id) {
  const Node& node = fabric.node(id);
  const std::string name = unquoted_name_of(fabric, id);
  Attributes attributes = {{"name", name},
                           {"kind", std::string(kGraphNodeKinds.at(static_cast<std::size_t>(node.kind)))},
                           {"guid", to_string(node.guid)}};
  if (description_of_name(name, node.guid) != node.description)
    attributes["description"] = escape_bytes(node.description);
  if (node.system_guid != Guid{}) attributes["system_guid"] = to_string(node.system_guid);
  add_number(attributes, "ports", node.port_count);
  add_number(attributes, "vendor_id", node.vendor_id);
  add_number(attributes, "device_id", node.device_id);
  add_number(attributes, "enhanced_port0", node.enhanced_port0 ? 1 : 0);
  if (const SwitchId as_switch = fabric.as_switch(id); as_switch.valid()) {
    if (const std::optional level = places.of[as_switch].level) attributes["level"] = std::to_string(*level);
    add_address(fabric, fabric.endpoint(Fabric::endpoint_of(as_switch)), "", attributes);
  } else if (std::ranges::any_of(fabric.ports(id).to_vector(),
                                 [&](PortId p) { return fabric.is_aggregation_link(p); })) {
    attributes["aggregation_node"] = "1";
  }
  return {to_string(node.guid), std::move(attributes)};
}

PlainGraph::Edge graph_edge(const Fabric& fabric, PortId near) {
  const Port& port = fabric.port(near);
  PlainGraph::Edge edge{to_string(fabric.node(port.node).guid),
                        to_string(fabric.node(fabric.port(port.peer).node).guid)};
  // An undirected graph forgets which end was the source.
  edge.attributes = {{"link", to_string(port.link)}, {"source_guid", edge.source}};
  add_number(edge.attributes, "lanes", port.link.data_lanes);
  for (const auto& [end, prefix] : {std::pair<PortId, std::string>(near, "source_"), {port.peer, "target_"}}) {
    add_number(edge.attributes, prefix + "port", fabric.port(end).number.index());
    if (!fabric.label(end).empty()) edge.attributes[prefix + "label"] = escape_bytes(fabric.label(end));
    if (const EndpointId id = fabric.port(end).endpoint; id.valid())
      add_address(fabric, fabric.endpoint(id), prefix, edge.attributes);
  }
  return edge;
}

/// What the capture says of single cables, by the end with the lower id.
std::map<PortId, Attributes> remarks_on_cables(const Fabric& fabric) {
  std::map<PortId, Attributes> remarks;
  const auto note = [&](const InactiveCable::End& end, const std::string& key, const std::string& value) {
    const PortId id = fabric.find_port(end.node, end.port);
    if (id.valid() && fabric.port(id).peer.valid()) remarks[std::min(id, fabric.port(id).peer)][key] = value;
  };
  for (const InactiveCable& cable : fabric.capture().inactive_cables) note(cable.ends[0], "inactive", "1");
  for (const auto& [end, possible] : fabric.capture().headroom) note(end, "possible_link", to_string(possible));
  return remarks;
}

}  // namespace

PlainGraph to_plain_graph(const Fabric& fabric, const topology::Places& places, bool with_hosts) {
  std::optional<Fabric> storage;
  const Fabric& cabled = as_cabled(fabric, storage);
  std::map<PortId, Attributes> remarks = remarks_on_cables(cabled);
  PlainGraph graph;
  add_capture(fabric.capture(), graph.attributes);
  for (const NodeId id : cabled.nodes()) {
    if (with_hosts || cabled.as_switch(id).valid()) graph.nodes.push_back(graph_node(cabled, places, id));
  }
  for (const PortId id : cabled.cables()) {
    // Switches come first, so a cable's second end tells whether it joins two.
    if (!with_hosts && !cabled.peer_switch(id).valid()) continue;
    graph.edges.push_back(graph_edge(cabled, id));
    if (const auto found = remarks.find(id); found != remarks.end()) graph.edges.back().attributes.merge(found->second);
  }
  return graph;
}

}  // namespace ibweave::formats
