#include "deadlock/lane_model.h"

#include <algorithm>

namespace ibweave::deadlock {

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

/// A row that is missing or drops the packet counts as lane 0 here. The verifier will object if a route uses it.
Lane LaneModel::lane(Vertex v, PortNumber in, Channel out, Sl sl) const {
  const std::optional row = routing_.sl2vl.map(graph_.switch_of(v), in, graph_.port_number(out));
  return row && row->lane(sl) != kDropLane ? row->lane(sl) : Lane(0);
}

}  // namespace ibweave::deadlock
