#include "fabric/switch_graph.h"

#include <algorithm>
#include <utility>

#include "support/assert.h"

namespace ibweave {
inline namespace fabric {

SwitchGraph::SwitchGraph(const Fabric& fabric, std::vector<SwitchId> switches, const IdVector<PortId, bool>& left_out)
    : fabric_(&fabric), switches_(std::move(switches)), endpoints_(switches_.size()), host_count_(switches_.size()) {
  IBWEAVE_ASSERT(std::ranges::is_sorted(switches_));
  IdVector<SwitchId, Vertex> vertex(fabric.switches().size());
  for (const Vertex v : vertices()) vertex[switch_of(v)] = v;

  IdVector<PortId, Channel> channel(fabric.switch_ports().size());
  for (const Vertex v : vertices()) {
    first_.add(Channel(to_.size()));
    for (const PortId port : fabric.ports(switch_of(v))) {
      const SwitchId peer = fabric.peer_switch(port);
      if (!peer.valid() || !vertex[peer].valid() || vertex[peer] == v) continue;
      if (!left_out.empty() && left_out[port]) continue;
      channel[port] = to_.add(vertex[peer]);
      port_.add(port);
    }
    add_endpoints(v);
  }
  first_.add(Channel(to_.size()));
  reverse_.reserve(port_.size());
  for (const PortId port : port_) reverse_.add(channel[fabric.port(port).peer]);
  IBWEAVE_ASSERT(std::ranges::count(reverse_, Channel()) == 0);  // no cable is left out at one end only
}

void SwitchGraph::add_endpoints(Vertex v) {
  std::vector<EndpointId>& here = endpoints_[v];
  for (const PortId id : fabric_->ports(switch_of(v))) {
    const Port& port = fabric_->port(id);
    const EndpointId endpoint = port.peer.valid() ? fabric_->port(port.peer).endpoint : port.endpoint;
    if (!endpoint.valid()) continue;
    const std::size_t place = fabric_->endpoint(endpoint).is_host() ? host_count_[v]++ : here.size();
    here.insert(here.begin() + static_cast<std::ptrdiff_t>(place), endpoint);
  }
  total_hosts_ += host_count_[v];
}

Vertex SwitchGraph::vertex_of(SwitchId id) const {
  const auto found = std::ranges::lower_bound(switches_, id);
  if (found == switches_.end() || *found != id) return {};
  return Vertex(static_cast<std::size_t>(found - switches_.begin()));
}

Channel SwitchGraph::channel_at(Vertex v, PortNumber number) const {
  const PortId wanted = fabric_->port_id(switch_of(v), number);
  const auto last = port_.begin() + static_cast<std::ptrdiff_t>(first_[v + 1].index());
  const auto found = std::lower_bound(port_.begin() + static_cast<std::ptrdiff_t>(first_[v].index()), last, wanted);
  return found != last && *found == wanted ? Channel(static_cast<std::size_t>(found - port_.begin())) : Channel();
}

BreadthFirst<Vertex> search_from(const SwitchGraph& graph, std::span<const Vertex> sources) {
  return breadth_first(graph.vertices().size(), sources, [&](Vertex v, auto reach) {
    for (const Channel c : graph.out(v)) reach(graph.to(c));
  });
}

std::vector<SwitchId> order_by_neighbours(const Fabric& fabric) {
  IdVector<SwitchId, SwitchId> lowest(fabric.switches().size());
  for (const SwitchId id : fabric.switches()) {
    for (const PortId link : fabric.ports(id)) lowest[id] = std::min(lowest[id], fabric.peer_switch(link));
  }
  std::vector<SwitchId> order = fabric.switches().to_vector();
  std::ranges::stable_sort(order, {}, [&](SwitchId id) { return lowest[id]; });
  return order;
}

std::vector<Vertex> order_by_neighbours(const SwitchGraph& graph) {
  IdVector<Vertex, Vertex> lowest(graph.vertices().size());
  for (const Channel c : graph.channels()) lowest[graph.from(c)] = std::min(lowest[graph.from(c)], graph.to(c));
  std::vector<Vertex> order = graph.vertices().to_vector();
  std::ranges::stable_sort(order, {}, [&](Vertex v) { return lowest[v]; });
  return order;
}

}  // namespace fabric
}  // namespace ibweave
