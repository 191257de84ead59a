#include "fabric/name_index.h"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "fabric/describe.h"
#include "fabric/host_list.h"
#include "support/text.h"

namespace ibweave {
namespace {

std::optional<Guid> parse_guid(std::string_view text) {
  if (!text.starts_with("0x") && !text.starts_with("0X")) return std::nullopt;
  const std::optional value = parse_unsigned(text.substr(2), 16);
  return value ? std::optional(Guid{*value}) : std::nullopt;
}

/// "leaf3" of "MF0;leaf3:MQM8700/U1".
std::string_view managed_switch_name(std::string_view description) {
  if (!description.starts_with("MF0;")) return {};
  description.remove_prefix(4);
  return description.substr(0, description.find(':'));
}

[[noreturn]] void fail_unknown(std::string_view name, const Location& where) {
  throw InputError(where, fmt::format("nothing in the fabric is called {}", excerpt(name)),
                   "give a description, a host name, a GUID with 0x, or a LID");
}

template <class IdType, class GuidOf>
[[noreturn]] void fail_ambiguous(const Fabric& fabric, std::string_view name, const std::vector<IdType>& matches,
                                 GuidOf guid_of, const Location& where) {
  constexpr std::size_t kMostListed = 10;
  std::vector<std::string> listed;
  for (std::size_t i = 0; i < std::min(matches.size(), kMostListed); ++i) {
    listed.push_back(fmt::format("{} ({})", name_of(fabric, matches[i]), to_string(guid_of(matches[i]))));
  }
  if (matches.size() > kMostListed) listed.push_back(fmt::format("and {} more", matches.size() - kMostListed));
  throw InputError(where, fmt::format("{} is ambiguous: it matches {}", excerpt(name), join(listed, ", ")),
                   "give the whole description or the GUID");
}

}  // namespace

NameIndex::NameIndex(const Fabric& fabric) : fabric_(fabric) {
  for (const NodeId id : fabric.nodes()) {
    const Node& node = fabric.node(id);
    by_description_[trim(node.description)].push_back(id);
    by_short_name_[host_name(node)].push_back(id);
    by_short_name_[managed_switch_name(node.description)].push_back(id);
  }
  by_description_.erase("");
  by_short_name_.erase("");
}

EndpointId NameIndex::addressed_endpoint(std::string_view name) const {
  if (by_description_.contains(name) || by_short_name_.contains(name)) return {};
  const std::optional guid = parse_guid(name);
  if (guid && fabric_.find_endpoint(*guid).valid()) return fabric_.find_endpoint(*guid);
  if (guid && fabric_.find_node(*guid).valid()) return {};
  const std::uint64_t lid = guid ? raw(*guid) : parse_unsigned(name).value_or(0);
  return lid <= kMaxUnicastLid ? fabric_.owner(Lid(lid)) : EndpointId();
}

std::vector<NodeId> NameIndex::matching_nodes(std::string_view name) const {
  for (const NodesByName* names : {&by_description_, &by_short_name_}) {
    if (const auto found = names->find(name); found != names->end()) return found->second;
  }
  if (const std::optional guid = parse_guid(name); guid && fabric_.find_node(*guid).valid()) {
    return {fabric_.find_node(*guid)};
  }
  if (const EndpointId id = addressed_endpoint(name); id.valid()) return {fabric_.endpoint(id).node};
  return {};
}

NodeId NameIndex::node(std::string_view name, const Location& where) const {
  const std::vector<NodeId> matches = matching_nodes(trim(name));
  if (matches.empty()) fail_unknown(name, where);
  const auto guid_of = [&](NodeId id) { return fabric_.node(id).guid; };
  if (matches.size() > 1) fail_ambiguous(fabric_, name, matches, guid_of, where);
  return matches.front();
}

/// Several matches are one host's adapters only if they are CAs whose descriptions all differ.
std::vector<NodeId> NameIndex::nodes_of_one_host(std::string_view name, const Location& where) const {
  std::vector<NodeId> matches = matching_nodes(name);
  const auto is_named_adapter = [&](NodeId id) {
    const Node& match = fabric_.node(id);
    return match.kind == NodeKind::kCa && by_description_.at(trim(match.description)).size() == 1;
  };
  if (matches.size() < 2 || !std::ranges::all_of(matches, is_named_adapter)) return {node(name, where)};
  std::ranges::sort(matches, {}, [&](NodeId id) { return trim(fabric_.node(id).description); });
  return matches;
}

bool NameIndex::names_a_port(std::string_view name) const {
  const std::size_t colon = name.rfind(':');
  return colon != std::string_view::npos && matching_nodes(name).empty() &&
         !matching_nodes(name.substr(0, colon)).empty();
}

PortId NameIndex::cable(std::string_view name, const Location& where) const {
  const std::size_t colon = name.rfind(':');
  if (colon == std::string_view::npos) {
    throw InputError(where, fmt::format("{} names no cable", excerpt(name)), "give one of its ends as NODE:PORT");
  }
  const NodeId owner = node(name.substr(0, colon), where);
  const std::string_view port = trim(name.substr(colon + 1));
  const std::optional number = parse_unsigned(port);
  for (const PortId id : fabric_.ports(owner)) {
    const bool matches = number ? fabric_.port(id).number.index() == *number : fabric_.label(id) == port;
    if (matches && !port.empty() && fabric_.port(id).peer.valid()) return id;
  }
  throw InputError(where, fmt::format("{} has no cable at port {}", name_of(fabric_, owner), excerpt(port)),
                   "give the number or label of a cabled port");
}

std::vector<EndpointId> NameIndex::matching_endpoints(std::string_view name, const Location& where) const {
  if (const EndpointId id = addressed_endpoint(name); id.valid()) return {id};
  std::vector<EndpointId> found;
  const auto take = [&](PortId id) {
    if (fabric_.port(id).endpoint.valid()) found.push_back(fabric_.port(id).endpoint);
  };
  if (names_a_port(name)) {
    take(cable(name, where));
  } else {
    for (const NodeId owner : nodes_of_one_host(name, where)) {
      for (const PortId id : fabric_.ports(owner)) take(id);
    }
  }
  if (found.empty()) {
    throw InputError(where, fmt::format("{} has no LID", excerpt(name)), "name a switch or a cabled port of a CA");
  }
  return found;
}

EndpointId NameIndex::endpoint(std::string_view name, const Location& where) const {
  const std::vector<EndpointId> matches = matching_endpoints(trim(name), where);
  const auto guid_of = [&](EndpointId id) { return fabric_.endpoint(id).guid; };
  if (matches.size() > 1) fail_ambiguous(fabric_, name, matches, guid_of, where);
  return matches.front();
}

/// A description may itself hold commas or brackets.
std::vector<std::string> NameIndex::names_in(std::string_view host_list, const Location& where) const {
  if (by_description_.contains(trim(host_list))) return {std::string(trim(host_list))};
  std::vector<std::string> names = expand_host_list(host_list, where);
  if (names.empty()) fail_unknown(host_list, where);
  return names;
}

std::vector<EndpointId> NameIndex::endpoints(std::string_view host_list, const Location& where) const {
  std::vector<EndpointId> found;
  IdVector<EndpointId, bool> seen(fabric_.endpoints().size());
  for (const std::string& name : names_in(host_list, where)) {
    for (const EndpointId id : matching_endpoints(name, where)) {
      if (!seen[id]) found.push_back(id);
      seen[id] = true;
    }
  }
  return found;
}

void NameIndex::add_equipment(std::string_view host_list, Equipment& equipment, const Location& where) const {
  for (const std::string& name : names_in(host_list, where)) {
    if (names_a_port(name)) {
      equipment.cables.push_back(cable(name, where));
    } else {
      for (const NodeId id : nodes_of_one_host(name, where)) equipment.nodes.push_back(id);
    }
  }
}

}  // namespace ibweave
