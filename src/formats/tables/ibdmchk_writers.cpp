#include "formats/tables/ibdmchk_writers.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include <fmt/core.h>

#include "fabric/inactive_cables.h"
#include "formats/topology/lane_rates.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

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
  const SwitchId self = fabric.as_switch(port.node);
  const Endpoint& endpoint = fabric.endpoint(self.valid() ? Fabric::endpoint_of(self) : port.endpoint);
  return fmt::format(
      "{{ {0} Ports:{1:02X} SystemGUID:{2:016x} NodeGUID:{2:016x} PortGUID:{3:016x} VenID:{4:06X} DevID:{5:04X} "
      "Rev:00000000 {{{6}}} LID:{7:04X} PN:{8:02X} }}",
      self.valid() ? "SW" : "CA", node.port_count, raw(node.guid), raw(endpoint.guid), node.vendor_id, node.device_id,
      description, endpoint.lid.index(), port.number.index());
}

}  // namespace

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

void write_fdbs(const Fabric& fabric, const ForwardingTables& tables, const Control& control, const TextSink& out) {
  std::array<std::string, kMaxPorts + 2> port_texts;
  for (std::size_t port = 0; port <= kMaxPorts; ++port) port_texts[port] = fmt::format("{:03}\n", port);
  port_texts.back() = "UNREACHABLE\n";
  std::vector<std::pair<Lid, std::string>> starts;
  for (const Lid lid : lids_in_use(fabric)) starts.emplace_back(lid, fmt::format("0x{:04X} : ", lid.index()));
  for (const SwitchId id : fabric.switches()) {
    control.checkpoint("writing", id.index(), fabric.switches().size());
    std::string text = fmt::format("dump_ucast_routes: Switch {}\nLID    : Port\n", to_string(fabric.node(id).guid));
    for (const auto& [lid, start] : starts) text.append(start).append(port_texts[tables.port(id, lid).index()]);
    out(text);
  }
}

}  // namespace ibweave::formats
