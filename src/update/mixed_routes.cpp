#include "update/mixed_routes.h"

#include <utility>

#include "support/bits.h"

namespace ibweave::update {

MixedRoutes::MixedRoutes(const SwitchGraph& graph, const Routing& routing, Senders senders)
    : graph_(graph),
      path_sls_(routing.path_sls),
      lanes_(graph, routing),
      senders_(senders),
      sls_(lanes_.is_plain() ? 1 : path_sls_.highest().index() + 1),
      sources_(graph.vertices().size()),
      choices_(sources_.size()),
      held_(graph.channels().size() * sls_),
      seen_in_(sources_.size()) {
  for (const Vertex v : graph.vertices()) {
    for (const EndpointId id : graph.endpoints(v)) {
      const bool sends = senders == Senders::kAll || graph.fabric().endpoint(id).sends_data();
      if (sends && (sources_[v].empty() || !lanes_.is_plain())) sources_[v].push_back(id);
    }
  }
}

const MixedRoutes::Dependencies& MixedRoutes::open(const NextChannels& entries, Lid lid) {
  const Fabric& fabric = graph_.fabric();
  lid_ = lid;
  carries_ = senders_ == Senders::kAll || fabric.endpoint(fabric.owner(lid)).sends_data();
  forget(0);
  found_.clear();
  for (const Vertex v : graph_.vertices()) choices_[v] = {entries.at(v, lid), Channel()};
  for (const Vertex v : graph_.vertices()) {
    if (first_choice(v).valid()) send_over(first_choice(v));
  }
  spread(0);
  return found_;
}

bool MixedRoutes::leads(Vertex from, Vertex to) {
  seen_in_[from] = ++search_;
  for (open_.assign(1, from); !open_.empty();) {
    const Vertex v = open_.back();
    open_.pop_back();
    if (v == to) return true;
    for (const Channel c : choices_[v]) {
      if (c.valid() && std::exchange(seen_in_[graph_.to(c)], search_) != search_) open_.push_back(graph_.to(c));
    }
  }
  return false;
}

bool MixedRoutes::try_add(Channel c, deadlock::ChannelDependencyGraph& graph) {
  const Vertex v = graph_.from(c);
  const std::size_t known = packets_.size();
  found_.clear();
  choices_[v][1] = c;
  send_over(c);
  for (const Channel back : graph_.out(v)) {
    const Channel in = graph_.reverse(back);
    for (const Sl sl : IdRange<Sl>(0, sls_))
      for_each_bit(lanes_held(in, sl), [&](std::size_t lane) { pass_on({in, sl, Lane(lane)}, c); });
  }
  spread(known);
  if (graph.try_use(found_)) return true;
  choices_[v][1] = Channel();
  forget(known);
  return false;
}

void MixedRoutes::hold(Packet packet) {
  std::uint16_t& lanes = lanes_held(packet.on, packet.sl);
  const auto with_it = static_cast<std::uint16_t>(lanes | 1U << packet.lane.index());
  if (std::exchange(lanes, with_it) != with_it) packets_.push_back(packet);
}

void MixedRoutes::send_over(Channel c) {
  if (!carries_) return;
  for (const EndpointId id : sources_[graph_.from(c)]) {
    if (lanes_.is_plain()) return hold({c, Sl(0), Lane(0)});
    const Endpoint& source = graph_.fabric().endpoint(id);
    const Sl sl = path_sls_.sl(source.node, lid_);
    hold({c, sl, lanes_.lane(graph_.from(c), source.home_port, c, sl)});
  }
}

void MixedRoutes::pass_on(Packet packet, Channel out) {
  const Lane lane = lanes_.is_plain() ? Lane(0) : lanes_.lane(packet.on, out, packet.sl);
  found_.push_back({packet.on, out, packet.lane, lane});
  hold({out, packet.sl, lane});
}

void MixedRoutes::spread(std::size_t first) {
  while (first < packets_.size()) {
    const Packet packet = packets_[first++];
    for (const Channel out : choices_[graph_.to(packet.on)]) {
      if (out.valid()) pass_on(packet, out);
    }
  }
}

void MixedRoutes::forget(std::size_t first) {
  for (; packets_.size() > first; packets_.pop_back()) {
    const Packet& packet = packets_.back();
    lanes_held(packet.on, packet.sl) &= static_cast<std::uint16_t>(~(1U << packet.lane.index()));
  }
}

}  // namespace ibweave::update
