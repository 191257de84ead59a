#include "fabric/name_index.h"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "fabric/chassis.h"
#include "fabric/describe.h"
#include "fabric/host_list.h"
#include "support/text.h"

namespace ibweave {
inline namespace fabric {
namespace {

std::optional<Guid> parse_guid(std::string_view text) {
  if (!text.starts_with("0x") && !text.starts_with("0X")) return std::nullopt;
  const std::optional value = parse_unsigned(text.substr(2), 16);
  return value ? std::optional(Guid{*value}) : std::nullopt;
}

std::string_view without_brackets(std::string_view text, char open, char close) {
  return text.size() >= 2 && text.front() == open && text.back() == close ? text.substr(1, text.size() - 2) : text;
}

/// Empty if there are none.
template <class Map, class Key>
std::vector<NodeId> nodes_at(const Map& nodes, const Key& key) {
  const auto found = nodes.find(key);
  return found == nodes.end() ? std::vector<NodeId>() : found->second;
}

template <class Match>
std::vector<EndpointId> each_once(const Fabric& fabric, const std::vector<std::string>& names, Match match) {
  std::vector<EndpointId> found;
  IdVector<EndpointId, bool> seen(fabric.endpoints().size());
  for (const std::string& name : names) {
    for (const EndpointId id : match(name)) {
      if (!seen[id]) found.push_back(id);
      seen[id] = true;
    }
  }
  return found;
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
    const std::string guid = to_string(guid_of(matches[i]));
    std::string& match = listed.emplace_back(name_of(fabric, matches[i]));
    if (!match.ends_with(guid)) match += fmt::format(" ({})", guid);
  }
  if (matches.size() > kMostListed) listed.push_back(fmt::format("and {} more", matches.size() - kMostListed));
  throw InputError(where, fmt::format("{} is ambiguous: it matches {}", excerpt(name), join(listed, ", ")),
                   "give the whole description or the GUID");
}

}  // namespace

NameIndex::NameIndex(const Fabric& fabric) : fabric_(fabric) {
  for (const NodeId id : fabric.nodes()) {
    const Node& node = fabric.node(id);
    const std::string_view description = trim(node.description);
    by_description_[description].push_back(id);
    by_short_name_[host_name(node)].push_back(id);
    by_short_name_[managed_switch_name(node)].push_back(id);
    if (const std::string shown = printable(description); shown != description) {
      by_escaped_description_[shown].push_back(id);
    }
  }
  by_description_.erase("");
  by_short_name_.erase("");
  const auto is_number = [](const auto& entry) { return parse_unsigned(entry.first).has_value(); };
  are_names_numbers_ =
      fabric.capture().made_up_guids == MadeUpGuids::kAll && std::ranges::any_of(by_description_, is_number);
  add_chassis();
}

void NameIndex::add_chassis() {
  for (Chassis& chassis : find_chassis(fabric_)) {
    std::ranges::stable_sort(chassis.switches, {},
                             [&](SwitchId id) { return natural_order_key(fabric_.node(id).description); });
    for (const SwitchId chip : chassis.switches) {
      const NodeId id = Fabric::node_of(chip);
      by_part_[chassis.name].push_back(id);
      if (chassis.guid != Guid{}) by_system_guid_[chassis.guid].push_back(id);
      const ChipName name = chip_name(fabric_.node(id));
      for (const std::string_view part : {name.slot(), name.position}) {
        if (!part.empty()) by_part_[fmt::format("{}/{}", chassis.name, part)].push_back(id);
      }
    }
  }
}

EndpointId NameIndex::addressed_endpoint(std::string_view name) const {
  if (by_description_.contains(name) || by_short_name_.contains(name)) return {};
  const std::optional guid = parse_guid(name);
  if (guid && fabric_.find_endpoint(*guid).valid()) return fabric_.find_endpoint(*guid);
  if (guid && fabric_.find_node(*guid).valid()) return {};
  const std::uint64_t lid = guid ? raw(*guid) : (are_names_numbers_ ? 0 : parse_unsigned(name).value_or(0));
  return lid <= kMaxUnicastLid ? fabric_.owner(Lid(lid)) : EndpointId();
}

std::vector<NodeId> NameIndex::matching_nodes(std::string_view name) const {
  for (const NodesByName* names : {&by_description_, &by_short_name_}) {
    if (const auto found = names->find(name); found != names->end()) return found->second;
  }
  const std::optional guid = parse_guid(name);
  if (guid && fabric_.find_node(*guid).valid()) return {fabric_.find_node(*guid)};
  if (const EndpointId id = addressed_endpoint(name); id.valid()) return {fabric_.endpoint(id).node};
  if (guid) return nodes_at(by_system_guid_, *guid);
  return by_part_.contains(name) ? nodes_at(by_part_, name) : nodes_printed_as(name);
}

/// A description with or without quotes, and perhaps its node's GUID after it.
std::vector<NodeId> NameIndex::nodes_printed_as(std::string_view name) const {
  const std::size_t blank = name.rfind(' ');
  if (const std::optional guid = parse_guid(without_brackets(name.substr(blank + 1), '(', ')'))) {
    const EndpointId port = fabric_.find_endpoint(*guid);
    const std::string shown = printable(without_brackets(name.substr(0, blank), '"', '"'));
    for (const NodeId id : {fabric_.find_node(*guid), port.valid() ? fabric_.endpoint(port).node : NodeId()}) {
      if (id.valid() && printable(trim(fabric_.node(id).description)) == shown) return {id};
    }
  }
  const std::string_view description = without_brackets(name, '"', '"');
  return by_description_.contains(description) ? nodes_at(by_description_, description)
                                               : nodes_at(by_escaped_description_, description);
}

std::vector<NodeId> NameIndex::nodes_like(std::string_view glob, const Location& where) const {
  if (!globs_) {
    std::vector<GlobIndex::Entry> entries;
    const auto add = [&](const auto& nodes_by_name) {
      for (const auto& [name, nodes] : nodes_by_name) {
        for (const NodeId id : nodes) entries.push_back({std::string(name), id});
      }
    };
    add(by_description_);
    add(by_short_name_);
    add(by_part_);
    globs_.emplace(fabric_, std::move(entries));
  }
  std::vector<NodeId> matches = globs_->matches(std::string(glob), where);
  if (matches.empty()) fail_unknown(glob, where);
  return matches;
}

NodeId NameIndex::node(std::string_view name, const Location& where) const {
  const std::vector<NodeId> matches = matching_nodes(trim(name));
  if (matches.empty()) fail_unknown(name, where);
  const auto guid_of = [&](NodeId id) { return fabric_.node(id).guid; };
  if (matches.size() > 1) fail_ambiguous(fabric_, name, matches, guid_of, where);
  return matches.front();
}

std::vector<NodeId> NameIndex::set_of_nodes(std::string_view name, const Location& where) const {
  if (is_a_pattern(name)) return nodes_like(name, where);
  std::vector<NodeId> matches = matching_nodes(name);
  if (matches.size() > 1 && by_part_.contains(name)) return nodes_at(by_part_, name);
  if (const std::optional guid = parse_guid(name); guid && matches.size() > 1) {
    if (matches == nodes_at(by_system_guid_, *guid)) return matches;
  }
  // Several other matches are one host's adapters only if they are CAs whose descriptions all differ.
  const auto is_named_adapter = [&](NodeId id) {
    const Node& match = fabric_.node(id);
    return match.kind == NodeKind::kCa && by_description_.at(trim(match.description)).size() == 1;
  };
  if (matches.size() < 2 || !std::ranges::all_of(matches, is_named_adapter)) return {node(name, where)};
  std::ranges::sort(matches, {}, [&](NodeId id) { return trim(fabric_.node(id).description); });
  return matches;
}

/// Takes NODE:PORT, or `NODE port 7 (label)` as name_of() prints it.
std::optional<NameIndex::PortName> NameIndex::split_at_port(std::string_view name) const {
  constexpr std::string_view kWord = " port ";
  if (const std::size_t word = name.rfind(kWord); word != std::string_view::npos) {
    const std::string_view rest = name.substr(word + kWord.size());
    const PortName parts{name.substr(0, word), rest.substr(0, rest.find(" ("))};
    if (parse_unsigned(parts.port) && !matching_nodes(parts.node).empty()) return parts;
  }
  const std::size_t colon = name.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  return PortName{name.substr(0, colon), trim(name.substr(colon + 1))};
}

bool NameIndex::names_a_port(std::string_view name) const {
  const std::optional parts = split_at_port(name);
  return parts && matching_nodes(name).empty() && !matching_nodes(parts->node).empty();
}

/// A node's own name may have a wildcard in it.
bool NameIndex::is_a_pattern(std::string_view name) const {
  return is_glob(name) && matching_nodes(name).empty() && !names_a_port(name);
}

bool NameIndex::is_absent(std::string_view name) const {
  return !is_glob(name) && matching_nodes(name).empty() && !names_a_port(name);
}

PortId NameIndex::cable(std::string_view name, const Location& where) const {
  const std::optional parts = split_at_port(name);
  if (!parts) {
    throw InputError(where, fmt::format("{} names no cable", excerpt(name)), "give one of its ends as NODE:PORT");
  }
  const NodeId owner = node(parts->node, where);
  const std::string_view port = parts->port;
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
    if (!fabric_.port(id).endpoint.valid()) return;
    const EndpointId first = fabric_.endpoint(fabric_.port(id).endpoint).first_plane;
    if (found.empty() || found.back() != first) found.push_back(first);
  };
  if (names_a_port(name)) {
    take(cable(name, where));
  } else {
    for (const NodeId owner : set_of_nodes(name, where)) {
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

std::vector<EndpointId> NameIndex::matching_hosts(std::string_view name, const Location& where) const {
  std::vector<EndpointId> found = matching_endpoints(name, where);
  const auto is_other = [&](EndpointId id) { return !fabric_.endpoint(id).is_host(); };
  if (is_a_pattern(name) && !std::ranges::all_of(found, is_other)) std::erase_if(found, is_other);
  const auto other = std::ranges::find_if(found, is_other);
  if (other == found.end()) return found;
  throw InputError(where, fmt::format("{} is not a host", name_of(fabric_, *other)), "name only hosts here");
}

std::vector<std::string> NameIndex::names_in(std::string_view host_list, const Location& where) const {
  const std::string_view whole = trim(host_list);
  const std::optional parts = split_at_port(whole);
  const bool is_printed_port = parts && parts->node.starts_with('"') && !nodes_printed_as(parts->node).empty();
  if (is_printed_port || by_part_.contains(whole) || by_description_.contains(whole) ||
      !nodes_printed_as(whole).empty()) {
    return {std::string(whole)};
  }
  std::vector<std::string> names = expand_host_list(host_list, where);
  if (names.empty()) fail_unknown(host_list, where);
  return names;
}

std::vector<EndpointId> NameIndex::endpoints(std::string_view host_list, const Location& where) const {
  return each_once(fabric_, names_in(host_list, where),
                   [&](const std::string& name) { return matching_endpoints(name, where); });
}

std::vector<EndpointId> NameIndex::hosts(std::string_view host_list, const Location& where) const {
  return each_once(fabric_, names_in(host_list, where),
                   [&](const std::string& name) { return matching_hosts(name, where); });
}

void NameIndex::add_equipment(std::string_view host_list, Equipment& equipment, const Location& where) const {
  for (const std::string& name : names_in(host_list, where)) {
    if (names_a_port(name)) {
      equipment.cables.push_back(cable(name, where));
    } else {
      for (const NodeId id : set_of_nodes(name, where)) equipment.nodes.push_back(id);
    }
  }
}

}  // namespace fabric
}  // namespace ibweave
