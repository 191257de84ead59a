#include "cabling/panel.h"

#include <algorithm>

#include <fmt/core.h>
#include <fmt/format.h>

#include "fabric/chassis.h"
#include "fabric/describe.h"
#include "fabric/front_panel.h"
#include "formats/text/cursor.h"
#include "support/text.h"

namespace ibweave::cabling {
namespace {

/// "mlx5_0" of "node7 mlx5_0".
std::string_view adapter_name(const Node& node) { return trim(trim(node.description).substr(host_name(node).size())); }

/// The 16 of "L16", and the 2 of "L16/U2".
std::optional<std::uint64_t> line_slot_of(const ChipName& name) {
  return name.slot().starts_with('L') ? parse_unsigned(name.slot().substr(1)) : std::nullopt;
}
std::uint64_t chip_number_of(const ChipName& name) {
  return parse_unsigned(name.position.substr(name.position.rfind('U') + 1)).value_or(0);
}

bool is_chip_meant(const ChipName& name, const PortWords& words) {
  const std::optional slot = line_slot_of(name);
  if (words.part != (slot ? fmt::format("l{}", *slot) : "") || (!slot && !name.slot().empty())) return false;
  return words.chip == 0 || name.position.empty() || words.chip == chip_number_of(name);
}

/// By the layouts of Quantum (`port[/split]`) and Quantum-2 (`[chip/]cage/port[/split]`). 0 if it fits neither.
std::size_t number_on_panel(std::span<const std::size_t> numbers, std::size_t per_cage) {
  if (numbers.size() == 1) return numbers[0];
  // The first of these is the number of the chip.
  if (numbers[0] == 1 && (numbers.size() > 2 || per_cage == 1 || numbers[1] > 2)) numbers = numbers.subspan(1);
  if (numbers.size() == 1) return per_cage == 1 ? numbers[0] : per_cage * (numbers[0] - 1) + 1;
  if (std::ranges::count(numbers, 0U) > 0 || std::ranges::max(numbers.subspan(1)) > 2) return 0;
  // A switch without twin ports has no such label, so its speeds are all that is unknown.
  per_cage = std::max<std::size_t>(per_cage, 2);
  const std::size_t split = numbers.size() > 2 ? numbers[2] - 1 : 0;
  return per_cage * (numbers[0] - 1) + per_cage / 2 * (numbers[1] - 1) + split + 1;
}

/// In lower case; empty if the words give only a port.
std::string adapter_named_in(const PortWords& words) {
  if (words.chip > 0) return fmt::format("hca-{}", words.chip);
  return words.part.empty() && words.numbers.size() == 2 ? fmt::format("hca-{}", words.numbers[0]) : words.part;
}

/// mlx5_0 and mlx5_1 are two adapters, but mlx5_0, HCA-1 and ib0 may be names of one.
bool is_named_alike(std::string_view own, std::string_view planned) {
  const auto stem = [](std::string_view name) { return lower_case(name.substr(0, name.find_first_of("0123456789"))); };
  return !own.empty() && stem(own) == stem(planned);
}

}  // namespace

Panel::Panel(const Fabric& fabric, std::vector<std::string> adapters)
    : fabric_(fabric), adapters_(std::move(adapters)), box_(fabric.switches().size()), far_(fabric.ports().size()) {
  nodes_.reserve(2 * fabric.nodes().size());
  for (const NodeId id : fabric.nodes()) add_names(id);
  const std::vector<Chassis> all_chassis = find_chassis(fabric);
  for (const Chassis& chassis : all_chassis) {
    for (const SwitchId id : chassis.switches) box_[id] = chassis.switches.front();
  }
  if (fabric.has_planes()) join_planes(all_chassis);
  for (const PortId port : fabric.ports()) {
    if (!far_[socket_of(port)].valid()) far_[socket_of(port)] = socket_of(fabric.port(port).peer);
  }
}

std::string Panel::key_of(std::string_view device) { return lower_case(printable(trim(device))); }

void Panel::add_names(NodeId id) {
  const Node& node = fabric_.node(id);
  if (has_factory_name(node)) return;
  const auto add = [&](std::string_view name) {
    if (name.empty()) return;
    std::vector<NodeId>& nodes = nodes_[key_of(name)];
    if (nodes.empty() || nodes.back() != id) nodes.push_back(id);
  };
  add(node.description);
  if (node.kind != NodeKind::kSwitch) {
    add(host_name(node));
    return add(host_name(node).substr(0, host_name(node).find('.')));
  }
  const ChipName chip = chip_name(node);
  add(managed_switch_name(node));
  add(chip.chassis);
  if (!chip.chassis.empty()) add(fmt::format("{}/{}", chip.chassis, chip.position));
}

void Panel::join_planes(const std::vector<Chassis>& all_chassis) {
  for (const PortId port : fabric_.ports()) {
    const EndpointId id = fabric_.port(port).endpoint;
    sockets_.add(id.valid() ? fabric_.endpoint(fabric_.endpoint(id).first_plane).port : port);
  }
  for (const Chassis& chassis : all_chassis) {
    if (!are_planes_of_one_switch(fabric_, chassis.switches)) continue;
    for (const SwitchId id : chassis.switches) {
      for (const PortId port : fabric_.ports(id)) {
        const PortId first = fabric_.port_id(chassis.switches.front(), fabric_.port(port).number);
        if (first.valid()) sockets_[port] = first;
      }
    }
  }
}

bool Panel::is_internal(PortId port) const {
  const SwitchId near = fabric_.switch_at(port);
  const SwitchId far = fabric_.peer_switch(port);
  const bool in_one_box = near.valid() && far.valid() && near != far && box_[near].valid() && box_[near] == box_[far];
  return in_one_box || fabric_.is_aggregation_link(port);
}

const std::vector<NodeId>& Panel::nodes_called(const std::string& device) const {
  const auto [entry, is_new] = nodes_.try_emplace(key_of(device));
  std::vector<NodeId>& nodes = entry->second;
  if (!is_new) return nodes;
  const std::string_view key = entry->first;
  const std::optional guid = formats::starts_with_0x(key) ? formats::parse_hex_or_decimal(key) : std::nullopt;
  if (const NodeId id = guid ? fabric_.find_node_or_port(Guid{*guid}) : NodeId(); id.valid()) nodes = {id};
  // The plan may have a host's domain, where the adapter does not.
  const auto host = nodes_.find(std::string(key.substr(0, key.find('.'))));
  const auto is_bare = [&](NodeId id) {
    return !fabric_.as_switch(id).valid() && host_name(fabric_.node(id)).size() == host->first.size();
  };
  if (host != nodes_.end() && host != entry && std::ranges::all_of(host->second, is_bare)) nodes = host->second;
  return nodes;
}

PortId Panel::find_by_label(SwitchId id, const PortWords& words) const {
  const IdRange<PortId> ports = fabric_.ports(id);
  const auto has_label = [&](PortId port) { return !fabric_.label(port).empty(); };
  if (!has_label(ports[ports.size() / 2]) && !has_label(ports[ports.size() - 1]) &&
      (ports.size() < 2 || !has_label(ports[1])))
    return {};
  const std::string wanted =
      fmt::format(fmt::runtime(words.is_cage ? "sw{}" : "{}"), fmt::join(words.numbers, words.is_cage ? "p" : "/"));
  for (const PortId port : ports) {
    const std::string_view label = fabric_.label(port);
    if (label == wanted || (words.numbers.size() > 1 && label.starts_with("1/") && label.substr(2) == wanted))
      return port;
  }
  return {};
}

PortId Panel::find_on(SwitchId id, const PortWords& words, bool is_by_number) const {
  if (words.numbers.empty()) return {};
  if (const PortId port = is_by_number ? PortId() : find_by_label(id, words); port.valid()) return socket_of(port);
  if (words.is_cage && words.numbers.back() > 2) return {};
  const std::size_t per_cage = words.numbers.size() == 1 ? 1 : words.is_cage ? 2 : ports_per_cage(fabric_, id);
  const std::size_t number = number_on_panel(words.numbers, per_cage);
  return number == 0 || number > kMaxPorts ? PortId() : socket_of(fabric_.port_id(id, PortNumber(number)));
}

std::vector<Socket> Panel::find(const PlannedEnd& end, const PlannedCable& cable) const {
  const std::vector<NodeId>& nodes = nodes_called(end.device);
  if (nodes.empty()) return {};
  const PortWords words = parse_port(end, cable.origin);
  if (!fabric_.as_switch(nodes.front()).valid()) return find_on_host(nodes, end, words, cable.is_by_number);
  if (!words.is_slot && !words.part.empty()) {
    throw InputError(cable.origin,
                     fmt::format("{} is no port of the switch {}", excerpt(end.port), excerpt(end.device)),
                     "write it like 7, 1/4/2, sw4p2 or Blade 16_Port 2/20");
  }
  std::vector<Socket> found;
  for (const NodeId node : nodes) {
    const SwitchId id = fabric_.as_switch(node);
    const bool is_whole_name = nodes.size() == 1 && !words.is_slot;
    if (!id.valid() || !(is_whole_name || is_chip_meant(chip_name(fabric_.node(id)), words))) continue;
    if (const PortId port = find_on(id, words, cable.is_by_number); port.valid()) found.push_back({port});
  }
  if (found.empty() && !words.is_slot && nodes.size() > 1 && !chip_name(fabric_.node(nodes.front())).slot().empty()) {
    throw InputError(cable.origin,
                     fmt::format("{} is a director, and {} names no blade", excerpt(end.device), excerpt(end.port)),
                     "write the port like Blade 16_Port 2/20, which is port 20 of the chip L16/U2");
  }
  return found;
}

/// Without a number, any port of the adapter will do.
std::vector<Socket> Panel::find_on_adapter(const std::vector<NodeId>& nodes, std::string_view adapter,
                                           std::size_t number) const {
  std::vector<Socket> found;
  for (const NodeId node : nodes) {
    if (lower_case(adapter_name(fabric_.node(node))) != adapter) continue;
    for (std::size_t n = 1; n <= fabric_.node(node).port_count; ++n) {
      if (number == 0 || n == number) found.push_back({socket_of(fabric_.port_id(node, PortNumber(n)))});
    }
  }
  return found;
}

/// A host's port 3 is its third adapter, by --plan-adapters or else by the usual names.
std::vector<Socket> Panel::find_nth_adapter(const std::vector<NodeId>& nodes, std::size_t number) const {
  if (!adapters_.empty())
    return number <= adapters_.size() ? find_on_adapter(nodes, lower_case(adapters_[number - 1]), 0)
                                      : std::vector<Socket>();
  std::vector<Socket> found = find_on_adapter(nodes, fmt::format("mlx5_{}", number - 1), 0);
  return found.empty() ? find_on_adapter(nodes, fmt::format("hca-{}", number), 0) : found;
}

std::vector<Socket> Panel::find_on_host(const std::vector<NodeId>& nodes, const PlannedEnd& end, const PortWords& words,
                                        bool is_by_number) const {
  std::vector<Socket> found;
  const auto add = [&](NodeId node, std::size_t number, bool is_guess) {
    const PortId port = number == 0 || number > kMaxPorts ? PortId() : fabric_.port_id(node, PortNumber(number));
    if (port.valid()) found.push_back({socket_of(port), is_guess});
  };
  const std::size_t number = words.numbers.empty() ? 0 : words.numbers.back();
  const Node& first = fabric_.node(nodes.front());
  const bool is_adapter = formats::starts_with_0x(end.device) ||
                          (!adapter_name(first).empty() && end.device.find(' ') != std::string::npos);
  if (const std::string named = adapter_named_in(words); !named.empty()) {
    found = find_on_adapter(nodes, named, number);
    if (found.empty() && nodes.size() == 1 && (is_adapter || !is_named_alike(adapter_name(first), named)))
      add(nodes[0], std::max<std::size_t>(number, 1), true);
    return found;
  }
  if (!is_adapter && !is_by_number && number > 0) {
    found = find_nth_adapter(nodes, number);
    if (!found.empty() || !adapters_.empty()) return found;
  }
  // Some formats make a node of each port.
  const bool is_one_adapter =
      std::ranges::all_of(nodes, [&](NodeId id) { return fabric_.node(id).description == first.description; });
  for (const NodeId node : nodes) add(node, is_one_adapter ? number : 0, !is_adapter);
  return found;
}

bool Panel::finds_only(const PlannedEnd& end, PortId socket) const {
  try {
    const std::vector<Socket> found = find(end, {});
    return !found.empty() && std::ranges::all_of(found, [&](const Socket& one) { return one.port == socket; });
  } catch (const InputError&) {
    return false;  // a description that reads as a port
  }
}

PlannedEnd Panel::words_for(PortId socket) const {
  const Node& node = fabric_.node(fabric_.port(socket).node);
  const std::string number = std::to_string(fabric_.port(socket).number.index());
  const std::string_view label = fabric_.label(socket);
  // A bare 1/2 would become a date in a spreadsheet.
  const std::string port = label.starts_with("sw") ? std::string(label.substr(0, label.find("pl")))
                                                   : "Port " + (label.empty() ? number : std::string(label));
  const ChipName chip = chip_name(node);
  std::vector<PlannedEnd> choices;
  if (node.kind != NodeKind::kSwitch) {
    if (!adapter_name(node).empty())
      choices.push_back({std::string(host_name(node)), fmt::format("{}/P{}", adapter_name(node), number)});
  } else if (const std::optional slot = line_slot_of(chip)) {
    choices.push_back({std::string(chip.chassis), fmt::format("Blade {}_Port {}/{}", *slot, chip_number_of(chip),
                                                              label.empty() ? number : label)});
  } else {
    choices.push_back({std::string(switch_name(node)), port});
  }
  for (const std::string& device : {std::string(trim(node.description)), to_string(node.guid)})
    choices.insert(choices.end(), {{device, port}, {device, "Port " + number}});
  const auto found = std::ranges::find_if(choices, [&](const PlannedEnd& end) { return finds_only(end, socket); });
  return found == choices.end() ? choices.back() : *found;
}

}  // namespace ibweave::cabling
