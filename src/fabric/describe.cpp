#include "fabric/describe.h"

#include <algorithm>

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

std::string natural_order_key(std::string_view text) {
  constexpr std::size_t kDigits = 20;
  std::string key;
  while (!text.empty()) {
    const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    if (digits > 0 && digits < kDigits) key.append(kDigits - digits, '0');
    key += text.substr(0, std::max<std::size_t>(digits, 1));
    text.remove_prefix(std::max<std::size_t>(digits, 1));
  }
  return key;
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
