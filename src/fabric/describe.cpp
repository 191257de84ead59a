#include "fabric/describe.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include <fmt/core.h>

#include "support/assert.h"
#include "support/text.h"

namespace ibweave {
inline namespace fabric {
namespace {

std::string spell_name(std::string_view description, std::string_view guid, bool has_namesake, std::string_view quote) {
  if (trim(description).empty()) return std::string(guid);
  const std::string name = fmt::format("{0}{1}{0}", quote, printable(trim(description)));
  return has_namesake ? fmt::format("{} {}", name, guid) : name;
}

}  // namespace

std::string_view host_name(const Node& node) { return first_word(node.description); }

bool is_plain_name(std::string_view name) {
  return name.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_") ==
         std::string_view::npos;
}

bool has_factory_name(const Node& node) {
  const std::string_view description = trim(node.description);
  return description.empty() || description.find("Mellanox Technologies") != std::string_view::npos ||
         host_name(node) == "localhost" || description.starts_with("localhost.");
}

std::string natural_order_key(std::string_view text) {
  constexpr std::size_t kDigits = 20;
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  std::string key;
  key.reserve(text.size() + 2 * kDigits);
  while (!text.empty()) {
    const bool is_number = is_digit(text.front());
    const std::string_view run(text.begin(), std::ranges::find(text, !is_number, is_digit));
    if (is_number && run.size() < kDigits) key.append(kDigits - run.size(), '0');
    key += run;
    text.remove_prefix(run.size());
  }
  return key;
}

std::vector<std::vector<NodeId>> find_namesakes(const Fabric& fabric) {
  std::unordered_map<std::string_view, NodeId> first_named(fabric.nodes().size());
  std::map<NodeId, std::vector<NodeId>> by_first;
  for (const NodeId id : fabric.nodes()) {
    const std::string_view description = trim(fabric.node(id).description);
    const NodeId first = first_named.try_emplace(description, id).first->second;
    if (first != id && !description.empty()) by_first.try_emplace(first, 1, first).first->second.push_back(id);
  }
  std::vector<std::vector<NodeId>> sets;
  sets.reserve(by_first.size());
  for (auto& [first, nodes] : by_first) sets.push_back(std::move(nodes));
  return sets;
}

std::string name_of(std::string_view description, std::string_view guid, bool has_namesake) {
  return spell_name(description, guid, has_namesake, "\"");
}

std::string name_of(const Fabric& fabric, NodeId node) {
  return name_of(fabric.node(node).description, to_string(fabric.node(node).guid), fabric.has_namesake(node));
}

std::string unquoted_name_of(const Fabric& fabric, NodeId node) {
  return spell_name(fabric.node(node).description, to_string(fabric.node(node).guid), fabric.has_namesake(node), "");
}

std::string quoted_description(const Node& node) { return name_of(node.description, to_string(node.guid), false); }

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
    const EndpointId rival = fabric.port(other).endpoint;
    if (rival.valid() && !fabric.planes(endpoint).contains(rival)) return name_of(fabric, named.port);
  }
  return name_of(fabric, named.node);
}

std::string name_of_link(const Fabric& fabric, PortId port) {
  const PortId peer = fabric.port(port).peer;
  return fmt::format("{} -> {}", name_of(fabric, port), peer.valid() ? name_of(fabric, peer) : "nothing");
}

std::string name_of_cable(const Fabric& fabric, PortId port) {
  IBWEAVE_ASSERT(fabric.port(port).peer.valid());
  return name_of(fabric, port) + " to " + name_of(fabric, fabric.port(port).peer);
}

}  // namespace fabric
}  // namespace ibweave
