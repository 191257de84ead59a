#include <fmt/core.h>

#include "fabric/describe.h"
#include "formats/export/exports.h"
#include "formats/graph/plain_graph.h"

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

}  // namespace

void write_dot(const Fabric& fabric, const topology::Places& places, bool with_hosts, const TextSink& out) {
  const auto height = [&](PortId id) {
    const SwitchId owner = fabric.switch_at(id);
    return owner.valid() ? 1 + places.of[owner].level.value_or(0) : 0;
  };
  out("graph fabric {\n  ranksep=1.5;\n");
  for (const NodeId id : fabric.nodes()) {
    if (!with_hosts && !fabric.as_switch(id).valid()) continue;
    out(fmt::format("  \"{}\" [label=\"{}\", shape={}];\n", to_string(fabric.node(id).guid),
                    as_label(unquoted_name_of(fabric, id), true), fabric.as_switch(id).valid() ? "box" : "plaintext"));
  }
  for (const PortId cable : fabric.cables()) {  // from the top, so that dot draws a tree by level
    if (!with_hosts && !fabric.peer_switch(cable).valid()) continue;
    const PortId upper = height(cable) >= height(fabric.port(cable).peer) ? cable : fabric.port(cable).peer;
    const Port& port = fabric.port(upper);
    out(fmt::format("  \"{}\" -- \"{}\" [tooltip=\"port {} to port {}, {}\"];\n", guid_at(fabric, upper),
                    guid_at(fabric, port.peer), port.number.index(), fabric.port(port.peer).number.index(),
                    to_string(port.link)));
  }
  out("}\n");
}

void write_graphml(const Fabric& fabric, const topology::Places& places, bool with_hosts, const TextSink& out) {
  const PlainGraph graph = to_plain_graph(fabric, places, with_hosts);
  const auto data = [](const Attributes& attributes) {
    std::string text;
    for (const auto& [key, value] : attributes)
      text += fmt::format(R"(<data key="{}">{}</data>)", key, as_label(value, false));
    return text;
  };
  out("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n");
  for (const auto& [name, owner, type] : kGraphKeys)
    out(fmt::format("  <key id=\"{0}\" for=\"{1}\" attr.name=\"{0}\" attr.type=\"{2}\"/>\n", name, owner, type));
  out(fmt::format("  <graph edgedefault=\"undirected\">\n    {}\n", data(graph.attributes)));
  for (const PlainGraph::Node& node : graph.nodes)
    out(fmt::format("    <node id=\"{}\">{}</node>\n", node.id, data(node.attributes)));
  for (const PlainGraph::Edge& edge : graph.edges)
    out(fmt::format("    <edge source=\"{}\" target=\"{}\">{}</edge>\n", edge.source, edge.target,
                    data(edge.attributes)));
  out("  </graph>\n</graphml>\n");
}

}  // namespace ibweave::formats
