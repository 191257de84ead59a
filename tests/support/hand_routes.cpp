#include "testing/hand_routes.h"

#include "fabric/switch_graph.h"
#include "formats/tables/table_writers.h"
#include "support/random.h"

namespace ibweave::test {
namespace {

std::vector<PortNumber> ports_downhill(const SwitchGraph& graph, const IdVector<Vertex, std::uint32_t>& hops,
                                       Vertex v) {
  std::vector<PortNumber> ports;
  for (const Channel c : graph.out(v)) {
    if (hops[graph.to(c)] < hops[v]) ports.push_back(graph.port_number(c));
  }
  return ports;
}

}  // namespace

ForwardingTables shortest_tables(const Fabric& fabric, std::uint64_t seed) {
  const SwitchGraph graph(fabric);
  ForwardingTables tables(fabric);
  Random random(seed);
  for (const Vertex home : graph.vertices()) {
    const auto hops = hops_from(graph, {&home, 1});
    for (const Vertex v : graph.vertices()) {
      std::vector<PortNumber> ports = ports_downhill(graph, hops, v);
      if (ports.empty() && v != home) continue;
      for (const EndpointId id : graph.endpoints(home)) {
        if (v == home) ports = {fabric.endpoint(id).home_port};
        for (const Lid lid : fabric.endpoint(id).lids()) {
          tables.set(graph.switch_of(v), lid, ports[seed == 0 ? 0 : random.below(ports.size())]);
        }
      }
    }
  }
  return tables;
}

std::optional<std::vector<PortId>> links_to(const Fabric& fabric, const ForwardingTables& tables, EndpointId from,
                                            Lid lid) {
  std::vector<PortId> links = {fabric.endpoint(from).port};
  while (links.size() <= fabric.switches().size() + 1) {
    if (!links.back().valid() || !fabric.port(links.back()).peer.valid()) return std::nullopt;
    const SwitchId at = fabric.peer_switch(links.back());
    if (!at.valid()) break;
    links.push_back(fabric.port_id(at, tables.port(at, lid)));
  }
  if (links.back() != fabric.port(fabric.endpoint(fabric.owner(lid)).port).peer) return std::nullopt;
  return links;
}

std::string tables_text(const Fabric& fabric, const ForwardingTables& tables) {
  std::string text;
  formats::write_lfts(fabric, tables, formats::EntryComments::kNone, {},
                      [&](std::string_view piece) { text += piece; });
  return text;
}

}  // namespace ibweave::test
