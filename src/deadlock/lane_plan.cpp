#include "deadlock/lane_plan.h"

#include <algorithm>

namespace ibweave::deadlock {

LanePlan LanePlan::by_turn(const Turns& turns, const std::function<Lane(Channel, Channel)>& lane_of) {
  LanePlan plan;
  plan.lane_after_.assign(turns.size(), 0);
  turns.for_each([&](Turn turn, Channel in, Channel out) {
    const std::size_t lane = lane_of(in, out).index();
    plan.lane_after_[turn] = static_cast<State>(lane);
    plan.states_ = plan.lanes_ = std::max(plan.lanes_, lane + 1);
  });
  return plan;
}

LanePlan LanePlan::by_sl(const SwitchGraph& graph, const std::function<Sl(Vertex, Vertex)>& sl_of,
                         const std::function<Lane(Channel, Sl)>& lane_of) {
  LanePlan plan;
  plan.sls_ = Matrix<State>(graph.vertices().size(), graph.vertices().size(), Uninitialised{});
  for (const Vertex home : graph.vertices()) {
    for (const Vertex source : graph.vertices()) {
      const std::size_t sl = sl_of(source, home).index();
      plan.sls_.row(home.index())[source.index()] = static_cast<State>(sl);
      plan.states_ = std::max(plan.states_, sl + 1);
    }
  }
  for (const Channel c : graph.channels()) {
    LaneMap map(Lane(0));
    for (const Sl sl : IdRange<Sl>(0, plan.states_)) {
      map.set(sl, lane_of(c, sl));
      plan.lanes_ = std::max(plan.lanes_, map.lane(sl).index() + 1);
    }
    plan.lanes_of_sls_.add(map);
  }
  return plan;
}

/// `in` is none for what enters the graph here, and `out` for what leaves it.
LaneMap LanePlan::map_for(const Turns& turns, Channel in, Channel out) const {
  if (!out.valid()) return LaneMap(Lane(0));
  if (uses_sls()) return lanes_of_sls_[out];
  return LaneMap(Lane(in.valid() ? state_after(turns.between(in, out), 0) : 0));
}

void LanePlan::write_sl2vl(const Turns& turns, Sl2VlTables& tables) const {
  const SwitchGraph& graph = turns.graph();
  const Fabric& fabric = graph.fabric();
  for (const Vertex v : graph.vertices()) {
    std::vector<std::pair<PortNumber, Channel>> ports;
    for (const PortId id : fabric.ports(graph.switch_of(v))) {
      const Port& port = fabric.port(id);
      if (port.peer.valid() || port.endpoint.valid()) ports.emplace_back(port.number, graph.channel_at(v, port.number));
    }
    for (const auto& [in_port, back] : ports) {
      const Channel in = back.valid() ? graph.reverse(back) : Channel();
      for (const auto& [out_port, out] : ports) {
        if (out_port != kManagementPort)
          tables.set(fabric, graph.switch_of(v), in_port, out_port, map_for(turns, in, out));
      }
    }
  }
}

}  // namespace ibweave::deadlock
