#include "engines/auto/avoidance.h"

#include <algorithm>

#include <fmt/core.h>

#include "fabric/describe.h"
#include "graph/disjoint_sets.h"
#include "topology/shape.h"

namespace ibweave::engines {
namespace {

/// A leaf of a tree carries no routes but its own hosts', and those need all its cables.
IdVector<Vertex, bool> switches_to_drain(const SwitchGraph& graph, const Equipment& avoid, Notes& notes) {
  const std::optional levels = topology::find_shape(graph).levels;
  IdVector<Vertex, bool> drained(graph.vertices().size());
  for (const NodeId node : avoid.nodes) {
    const Vertex v = graph.vertex_of(graph.fabric().as_switch(node));
    if (!v.valid()) continue;
    const bool has_hosts = !graph.hosts(v).empty();
    drained[v] = !has_hosts || !levels || levels->of[v] > 0;
    if (!has_hosts) continue;
    notes.push_back({fmt::format("{} still carries the routes of its own hosts{}.", name_of(graph.fabric(), node),
                                 drained[v] ? ", over one cable" : "")});
  }
  return drained;
}

}  // namespace

SwitchGraph graph_avoiding(const Fabric& fabric, const std::vector<SwitchId>& island, const Equipment& avoid,
                           Notes& notes) {
  SwitchGraph whole(fabric, island);
  if (avoid.nodes.empty() && avoid.cables.empty()) return whole;
  const IdVector<Vertex, bool> drained = switches_to_drain(whole, avoid, notes);
  IdVector<PortId, bool> named(fabric.ports().size());
  for (const PortId port : avoid.cables) named[port] = named[fabric.port(port).peer] = true;
  const auto reluctance = [&](Channel c) {
    return (named[whole.port(c)] ? 3 : 0) + (drained[whole.from(c)] ? 1 : 0) + (drained[whole.to(c)] ? 1 : 0);
  };

  std::vector<Channel> channels = whole.channels().to_vector();
  std::erase_if(channels, [&](Channel c) { return c > whole.reverse(c); });
  std::ranges::stable_sort(channels, {}, reluctance);
  DisjointSets<Vertex> joined(whole.vertices().size());
  IdVector<PortId, bool> left_out(fabric.switch_ports().size());
  IdVector<Vertex, std::size_t> cables_kept(whole.vertices().size());
  for (const Channel c : channels) {
    if (!joined.unite(whole.from(c), whole.to(c)) && reluctance(c) > 0) {
      left_out[whole.port(c)] = left_out[whole.port(whole.reverse(c))] = true;
      continue;
    }
    if (named[whole.port(c)]) {
      notes.push_back({fmt::format("{} stays in use: there is no other way.", name_of_link(fabric, whole.port(c)))});
    }
    for (const Vertex v : {whole.from(c), whole.to(c)}) {
      if (!drained[v] || ++cables_kept[v] != 2) continue;
      notes.push_back(
          {fmt::format("{} stays in use: some switches have no other way.", name_of(fabric, whole.switch_of(v)))});
    }
  }
  return {fabric, island, left_out};
}

Notes notes_on_unavoidable(const Fabric& fabric, const Equipment& avoid) {
  Notes notes;
  for (const NodeId node : avoid.nodes) {
    if (fabric.as_switch(node).valid()) continue;
    notes.push_back({fmt::format("{} is no switch: only its own routes reach it.", name_of(fabric, node))});
  }
  for (const PortId port : avoid.cables) {
    if (fabric.peer_switch(port).valid() && fabric.peer_switch(fabric.port(port).peer).valid()) continue;
    notes.push_back({fmt::format("{} stays in use: it is the port's only cable.", name_of_link(fabric, port))});
  }
  return notes;
}

}  // namespace ibweave::engines
