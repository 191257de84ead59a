#include "formats/topology/ibnetdiscover_writer.h"

#include <array>
#include <bit>

#include <fmt/core.h>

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

}  // namespace ibweave::formats
