#include "fabric/describe.h"

#include <fmt/core.h>

#include "support/text.h"

namespace ibweave {

std::string_view host_name(const Node& node) {
  const std::string_view description = trim(node.description);
  return description.substr(0, description.find_first_of(" \t"));
}

bool has_factory_name(const Node& node) {
  const std::string_view description = trim(node.description);
  return description.empty() || description.find("Mellanox Technologies") != std::string_view::npos ||
         host_name(node) == "localhost" || description.starts_with("localhost.");
}

std::string name_of(const Fabric& fabric, NodeId node) {
  const std::string_view description = trim(fabric.node(node).description);
  return description.empty() ? to_string(fabric.node(node).guid) : fmt::format("\"{}\"", printable(description));
}

std::string name_of(const Fabric& fabric, SwitchId id) { return name_of(fabric, Fabric::node_of(id)); }

std::string name_of(const Fabric& fabric, PortId port) {
  const std::string number = std::to_string(fabric.port(port).number.index());
  const std::string_view label = fabric.label(port);
  return fmt::format("{} port {}{}", name_of(fabric, fabric.port(port).node), number,
                     label.empty() || label == number ? "" : fmt::format(" ({})", printable(label)));
}

std::string name_of(const Fabric& fabric, EndpointId endpoint) {
  const Endpoint& named = fabric.endpoint(endpoint);
  for (const PortId other : fabric.ports(named.node)) {
    if (other != named.port && fabric.port(other).endpoint.valid()) return name_of(fabric, named.port);
  }
  return name_of(fabric, named.node);
}

std::string name_of_link(const Fabric& fabric, PortId port) {
  const PortId peer = fabric.port(port).peer;
  return fmt::format("{} -> {}", name_of(fabric, port), peer.valid() ? name_of(fabric, peer) : "nothing");
}

}  // namespace ibweave
