#include "engines/repair/lane_model.h"

#include <algorithm>

namespace ibweave::engines {
namespace {

/// For each switch, itself if it had a table, or else a neighbour that had one.
IdVector<SwitchId, SwitchId> known_switches(const Fabric& fabric, const ForwardingTables& previous) {
  const auto is_known = [&](SwitchId id) {
    return id.valid() && previous.port(id, fabric.endpoint(Fabric::endpoint_of(id)).lid).valid();
  };
  IdVector<SwitchId, SwitchId> model(fabric.switches().size());
  for (const SwitchId id : fabric.switches()) {
    model[id] = id;
    for (const PortId port : fabric.ports(id)) {
      if (!is_known(model[id]) && is_known(fabric.peer_switch(port))) model[id] = fabric.peer_switch(port);
    }
  }
  return model;
}

PathSls complete_sls(const Fabric& fabric, const Routing& previous) {
  const IdVector<SwitchId, SwitchId> model = known_switches(fabric, previous.tables);
  const auto was_routed = [&](Lid lid) {
    for (const SwitchId id : fabric.switches()) {
      if (previous.tables.port(id, lid).valid()) return true;
    }
    return false;
  };
  IdVector<NodeId, NodeId> source_like(fabric.nodes().size());
  IdVector<Lid, Lid> destination_like(fabric.top_lid().index() + 1);
  for (const EndpointId id : fabric.endpoints()) {
    const Endpoint& endpoint = fabric.endpoint(id);
    const bool is_new = endpoint.home.valid() && !was_routed(endpoint.lid);
    const Endpoint& like = is_new ? fabric.endpoint(Fabric::endpoint_of(model[endpoint.home])) : endpoint;
    if (!is_new || !source_like[endpoint.node].valid()) source_like[endpoint.node] = like.node;
    for (const Lid lid : endpoint.lids()) destination_like[lid] = is_new ? like.lid : lid;
  }
  return previous.path_sls.copied_from(source_like, destination_like);
}

/// The row of another way in of the same kind, or else of another way out, or else lane 0.
LaneMap similar_row(const Fabric& fabric, const Sl2VlTables& tables, SwitchId id, PortNumber in, PortNumber out) {
  const auto to_switch = [&](PortNumber number) { return fabric.peer_switch(fabric.port_id(id, number)).valid(); };
  const IdRange<PortNumber> ports(0, fabric.ports(id).size());
  if (!tables.has_rows(id)) return LaneMap(Lane(0));
  for (const PortNumber other : ports) {
    if (const std::optional row = tables.map(id, other, out); row && to_switch(other) == to_switch(in)) return *row;
  }
  for (const PortNumber other : ports) {
    if (const std::optional row = tables.map(id, in, other); row && to_switch(other) == to_switch(out)) return *row;
  }
  return LaneMap(Lane(0));
}

void complete_sl2vl(const Fabric& fabric, const Routing& previous, Sl2VlTables& tables) {
  for (const SwitchId id : fabric.switches()) {
    const bool is_new = !previous.tables.port(id, fabric.endpoint(Fabric::endpoint_of(id)).lid).valid();
    if (!previous.sl2vl.has_rows(id) && !is_new) continue;
    for (const PortId in : fabric.ports(id)) {
      for (const PortId out : fabric.ports(id)) {
        const Port& from = fabric.port(in);
        const Port& to = fabric.port(out);
        if (!to.peer.valid() || (!from.peer.valid() && from.number != kManagementPort)) continue;
        if (previous.sl2vl.has_rows(id) && previous.sl2vl.map(id, from.number, to.number)) continue;
        tables.set(fabric, id, from.number, to.number, similar_row(fabric, previous.sl2vl, id, from.number, to.number));
      }
    }
  }
}

}  // namespace

void complete_lanes(const Fabric& fabric, const Routing& previous, Routing& routing) {
  if (!previous.path_sls.all_zero()) routing.path_sls = complete_sls(fabric, previous);
  routing.sl2vl = previous.sl2vl;
  if (!previous.sl2vl.empty()) complete_sl2vl(fabric, previous, routing.sl2vl);
}

LaneModel::LaneModel(const SwitchGraph& graph, const Routing& routing) : graph_(graph), routing_(routing) {
  const IdRange<Sl> sls(0, routing.path_sls.highest().index() + 1);
  for (const Channel out : graph.channels()) {
    const SwitchId id = graph.switch_of(graph.from(out));
    const std::size_t ways_in = routing.sl2vl.has_rows(id) ? graph.fabric().ports(id).size() : 1;
    for (const PortNumber in : IdRange<PortNumber>(0, ways_in)) {
      for (const Sl sl : sls) lanes_ = std::max(lanes_, lane(graph.from(out), in, out, sl).index() + 1);
    }
  }
}

/// A row that drops the packet counts as lane 0 here. The verifier will object if a route uses it.
Lane LaneModel::lane(Vertex v, PortNumber in, Channel out, Sl sl) const {
  const std::optional row = routing_.sl2vl.map(graph_.switch_of(v), in, graph_.port_number(out));
  return row && row->lane(sl) != kDropLane ? row->lane(sl) : Lane(0);
}

}  // namespace ibweave::engines
