#include "formats/topology/fabric_writers.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <map>

#include <fmt/core.h>

#include "fabric/inactive_cables.h"
#include "formats/topology/port_values.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

struct KindWords {
  char letter;
  std::string_view keyword;
  std::string_view guid_key;
};

const KindWords& words_for(const Node& node) {
  static constexpr std::array<KindWords, 3> kWords = {
      {{'S', "Switch", "switchguid"}, {'H', "Ca", "caguid"}, {'R', "Rt", "rtguid"}}};
  return kWords[static_cast<std::size_t>(node.kind)];
}

std::string id_of(const Node& node) { return fmt::format("\"{}-{:016x}\"", words_for(node).letter, raw(node.guid)); }

/// The endpoint whose LID a port answers to.
const Endpoint& addressee(const Fabric& fabric, const Port& port) {
  const SwitchId owner = fabric.as_switch(port.node);
  return fabric.endpoint(owner.valid() ? Fabric::endpoint_of(owner) : port.endpoint);
}

/// A LID that no subnet manager has seen is not part of the capture.
std::size_t known_lid(const Endpoint& endpoint) { return endpoint.lid_was_assigned ? 0 : endpoint.lid.index(); }

std::string guid_suffix(const Fabric& fabric, const Port& port) {
  return port.endpoint.valid() ? fmt::format("({:x}) ", raw(fabric.endpoint(port.endpoint).guid)) : "";
}

std::string header(const Fabric& fabric, NodeId id) {
  const Node& node = fabric.node(id);
  std::string text = fmt::format("vendid={:#x}\ndevid={:#x}\n", node.vendor_id, node.device_id);
  if (node.system_guid != Guid{}) text += fmt::format("sysimgguid={:#x}\n", raw(node.system_guid));
  text += fmt::format("{}={:#x}", words_for(node).guid_key, raw(node.guid));
  std::string address;
  if (node.kind == NodeKind::kSwitch) {
    const Endpoint& self = fabric.endpoint(Fabric::endpoint_of(fabric.as_switch(id)));
    text += fmt::format("({:x})", raw(self.guid));
    address =
        fmt::format(" {} port 0 lid {} lmc {}", node.enhanced_port0 ? "enhanced" : "base", known_lid(self), self.lmc);
  }
  return text + fmt::format("\n{}\t{} {}\t\t# \"{}\"{}\n", words_for(node).keyword, node.port_count, id_of(node),
                            node.description, address);
}

std::string port_line(const Fabric& fabric, PortId id) {
  const Port& port = fabric.port(id);
  const Port& peer = fabric.port(port.peer);
  const std::string label = fabric.label(id).empty() ? "" : fmt::format("({})", fabric.label(id));
  const Endpoint& self = addressee(fabric, port);
  const std::string address = port.endpoint.valid() ? fmt::format("lid {} lmc {} ", known_lid(self), self.lmc) : "";
  const unsigned lanes = port.link.data_lanes;
  return fmt::format("[{}]{}{}\t{}[{}]{}\t\t# {}\"{}\" lid {} {}{}\n", port.number.index(), label,
                     guid_suffix(fabric, port), id_of(fabric.node(peer.node)), peer.number.index(),
                     guid_suffix(fabric, peer), address, fabric.node(peer.node).description,
                     known_lid(addressee(fabric, peer)), to_string(port.link),
                     lanes == 0 ? "" : fmt::format(" v={}", std::bit_width(lanes - 1) + 1));
}

std::string plain(std::string_view description) {
  std::string text(trim(description));
  const auto is_odd = [](unsigned char c) {
    return std::isalnum(c) == 0 && std::string_view(" -_.").find(static_cast<char>(c)) == std::string_view::npos;
  };
  std::ranges::replace_if(text, is_odd, '_');
  return text;
}

/// ibdmchk takes "NAME HCA-N" for chip N of a system NAME, whatever follows. A hyphen less keeps such chips apart.
IdVector<NodeId, std::string> plain_descriptions(const Fabric& fabric) {
  IdVector<NodeId, std::string> descriptions;
  std::map<std::string, std::size_t> uses;
  for (const NodeId id : fabric.nodes()) ++uses[descriptions[descriptions.add(plain(fabric.node(id).description))]];
  for (const NodeId id : fabric.nodes()) {
    std::string& text = descriptions[id];
    const std::vector<std::string_view> words = split(text, " ");
    const bool is_usual = !fabric.as_switch(id).valid() && words.size() == 2 && words[1].size() == 5 &&
                          words[1].starts_with("HCA-") && text.size() == words[0].size() + 6;
    if (uses[text] == 1 && is_usual) continue;
    const bool needs_guid = uses[text] > 1 || text.empty();
    for (std::size_t at = text.find("HCA-"); at != std::string::npos; at = text.find("HCA-", at)) text[at + 3] = '_';
    if (needs_guid) text += fmt::format("{}{}", text.empty() ? "" : " ", to_string(fabric.node(id).guid));
  }
  return descriptions;
}

std::string end_text(const Fabric& fabric, PortId id, std::string_view description) {
  const Port& port = fabric.port(id);
  const Node& node = fabric.node(port.node);
  const Endpoint& endpoint = addressee(fabric, port);
  return fmt::format(
      "{{ {0} Ports:{1:02X} SystemGUID:{2:016x} NodeGUID:{2:016x} PortGUID:{3:016x} VenID:{4:06X} DevID:{5:04X} "
      "Rev:00000000 {{{6}}} LID:{7:04X} PN:{8:02X} }}",
      node.kind == NodeKind::kSwitch ? "SW" : "CA", node.port_count, raw(node.guid), raw(endpoint.guid), node.vendor_id,
      node.device_id, description, endpoint.lid.index(), port.number.index());
}

}  // namespace

void write_ibnetdiscover(const Fabric& fabric, std::string_view title, const TextSink& out) {
  out(fmt::format("#\n# Topology file: {}\n#\n\n", title));
  for (const NodeId node : fabric.nodes()) {
    std::string record = header(fabric, node);
    for (const PortId port : fabric.ports(node)) {
      if (fabric.port(port).peer.valid()) record += port_line(fabric, port);
    }
    out(record + "\n");
  }
}

void write_subnet_list(const Fabric& fabric, const TextSink& out) {
  const IdVector<NodeId, std::string> descriptions = plain_descriptions(fabric);
  const auto text_of = [&](PortId id) { return end_text(fabric, id, descriptions[fabric.port(id).node]); };
  IdVector<PortId, bool> inactive(fabric.ports().size());
  for (const PortId id : inactive_cables_in(fabric)) inactive[id] = inactive[fabric.port(id).peer] = true;
  for (const PortId id : fabric.ports()) {
    const Port& port = fabric.port(id);
    if (!port.peer.valid()) continue;
    const std::string_view rate = lane_rate_of(port.link.speed);
    out(fmt::format("{} {} PHY={}x LOG={}{}{}\n", text_of(id), text_of(port.peer),
                    port.link.width == 0 ? 4 : port.link.width, inactive[id] ? "INI" : "ACT",
                    rate.empty() ? "" : " SPD=", rate));
  }
}

}  // namespace ibweave::formats
