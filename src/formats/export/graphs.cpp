#include <array>

#include <fmt/core.h>

#include "fabric/describe.h"
#include "formats/export/exports.h"

namespace ibweave::formats {
namespace {

/// As character references, which XML and Graphviz both read. A backslash would start one of Graphviz's escapes.
std::string as_label(std::string_view name, bool for_dot) {
  std::string text;
  for (const char c : name) {
    if (c == '\\' && for_dot) text += c;
    text +=
        std::string_view("<>&\"").find(c) == std::string_view::npos ? std::string(1, c) : fmt::format("&#{};", int{c});
  }
  return text;
}

std::string guid_at(const Fabric& fabric, PortId id) { return to_string(fabric.node(fabric.port(id).node).guid); }

/// Switches come first, so a cable's second end tells whether it joins two.
std::vector<PortId> cables_shown(const Fabric& fabric, bool with_hosts) {
  std::vector<PortId> cables = fabric.cables();
  std::erase_if(cables, [&](PortId id) { return !with_hosts && !fabric.peer_switch(id).valid(); });
  return cables;
}

IdRange<NodeId> nodes_shown(const Fabric& fabric, bool with_hosts) {
  return {0, with_hosts ? fabric.nodes().size() : fabric.switches().size()};
}

}  // namespace

void write_dot(const Fabric& fabric, const topology::Places& places, bool with_hosts, const TextSink& out) {
  const auto height = [&](PortId id) {
    const SwitchId owner = fabric.switch_at(id);
    return owner.valid() ? 1 + places.of[owner].level.value_or(0) : 0;
  };
  out("graph fabric {\n  ranksep=1.5;\n");
  for (const NodeId id : nodes_shown(fabric, with_hosts)) {
    out(fmt::format("  \"{}\" [label=\"{}\", shape={}];\n", to_string(fabric.node(id).guid),
                    as_label(unquoted_name_of(fabric, id), true), fabric.as_switch(id).valid() ? "box" : "plaintext"));
  }
  for (const PortId cable : cables_shown(fabric, with_hosts)) {  // from the top, so that dot draws a tree by level
    const PortId upper = height(cable) >= height(fabric.port(cable).peer) ? cable : fabric.port(cable).peer;
    const Port& port = fabric.port(upper);
    out(fmt::format("  \"{}\" -- \"{}\" [tooltip=\"port {} to port {}, {}\"];\n", guid_at(fabric, upper),
                    guid_at(fabric, port.peer), port.number.index(), fabric.port(port.peer).number.index(),
                    to_string(port.link)));
  }
  out("}\n");
}

void write_graphml(const Fabric& fabric, const topology::Places& places, bool with_hosts, const TextSink& out) {
  const auto data = [](std::string_view key, const auto& value) {
    return fmt::format(R"(<data key="{}">{}</data>)", key, value);
  };
  const auto declare = [&](std::string_view key, std::string_view owner, std::string_view type) {
    out(fmt::format("  <key id=\"{0}\" for=\"{1}\" attr.name=\"{0}\" attr.type=\"{2}\"/>\n", key, owner, type));
  };
  out("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n");
  for (const char* key : {"name", "kind"}) declare(key, "node", "string");
  declare("level", "node", "int");
  for (const char* key : {"source_port", "target_port"}) declare(key, "edge", "int");
  declare("link", "edge", "string");
  out("  <graph edgedefault=\"undirected\">\n");
  for (const NodeId id : nodes_shown(fabric, with_hosts)) {
    constexpr std::array<std::string_view, 3> kKinds = {"switch", "ca", "router"};
    const Node& node = fabric.node(id);
    const std::optional level = fabric.as_switch(id).valid() ? places.of[fabric.as_switch(id)].level : std::nullopt;
    out(fmt::format("    <node id=\"{}\">{}{}{}</node>\n", to_string(node.guid),
                    data("name", as_label(unquoted_name_of(fabric, id), false)),
                    data("kind", kKinds[static_cast<std::size_t>(node.kind)]), level ? data("level", *level) : ""));
  }
  for (const PortId id : cables_shown(fabric, with_hosts)) {
    const Port& port = fabric.port(id);
    out(fmt::format("    <edge source=\"{}\" target=\"{}\">{}{}{}</edge>\n", guid_at(fabric, id),
                    guid_at(fabric, port.peer), data("source_port", port.number.index()),
                    data("target_port", fabric.port(port.peer).number.index()), data("link", to_string(port.link))));
  }
  out("  </graph>\n</graphml>\n");
}

}  // namespace ibweave::formats
