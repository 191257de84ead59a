// The lanes that packets take under anyone's path SLs and SL2VL tables.
#pragma once

#include <bitset>

#include "deadlock/dependency_graph.h"
#include "tables/routing.h"

namespace ibweave::deadlock {

class LaneModel {
 public:
  LaneModel(const SwitchGraph& graph, const Routing& routing);

  [[nodiscard]] std::size_t lanes() const { return lanes_; }
  /// Whether everything is on lane 0.
  [[nodiscard]] bool is_plain() const { return lanes_ == 1; }

  [[nodiscard]] Lane lane(Vertex v, PortNumber in, Channel out, Sl sl) const;
  [[nodiscard]] Lane lane(Channel in, Channel out, Sl sl) const {
    return lane(graph_.to(in), graph_.port_number(graph_.reverse(in)), out, sl);
  }

  /// What a packet on SL 0 that starts on lane 0 makes of a turn: a guess that serves to price it.
  [[nodiscard]] ChannelDependency likely_dependency(Channel in, Channel out) const {
    return {in, out, Lane(0), lane(in, out, Sl(0))};
  }

  /// Calls `visit(step, from_host)` along the way of what the endpoints at `source` send to `lid`, while it returns
  /// true. The way must end. Returns false if `visit` did.
  template <class Visit>
  bool follow(Vertex source, Lid lid, const IdVector<Vertex, Channel>& next, Visit visit) const {
    if (!next[source].valid()) return true;
    std::bitset<kSlCount * kSlCount> seen;
    for (const EndpointId id : graph_.endpoints(source)) {
      const Endpoint& sender = graph_.fabric().endpoint(id);
      const Sl sl = routing_.path_sls.sl(sender.node, lid);
      ChannelDependency step{.out = next[source], .out_lane = lane(source, sender.home_port, next[source], sl)};
      const std::size_t kind = sl.index() * kSlCount + step.out_lane.index();
      if (seen[kind]) continue;
      seen[kind] = true;
      for (Channel c = next[graph_.to(step.out)]; c.valid(); c = next[graph_.to(c)]) {
        step = {step.out, c, step.out_lane, lane(step.out, c, sl)};
        if (!visit(step, sender.is_host())) return false;
      }
    }
    return true;
  }

 private:
  const SwitchGraph& graph_;
  const Routing& routing_;
  std::size_t lanes_ = 1;
};

}  // namespace ibweave::deadlock
