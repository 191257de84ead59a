#include "engines/repair/column.h"

#include <algorithm>

namespace ibweave::engines {

ChannelIndex::ChannelIndex(const SwitchGraph& graph) : graph_(graph), channels_(graph.fabric().switch_ports().size()) {
  for (const Vertex v : graph.vertices()) {
    ports_.add(graph.fabric().ports(graph.switch_of(v)));
    hosts_.add(static_cast<Load>(graph.hosts(v).size()));
  }
  for (const Channel c : graph.channels()) channels_[graph.port(c)] = c;
}

void Column::load(const ChannelIndex& index, const ForwardingTables& tables, Lid to) {
  const SwitchGraph& graph = index.graph();
  lid = to;
  const Endpoint& owner = graph.fabric().endpoint(graph.fabric().owner(lid));
  home = graph.vertex_of(owner.home);
  for (const Vertex v : graph.vertices()) next[v] = index.at(v, tables.port(graph.switch_of(v), lid));
  next[home] = Channel();
  flow = index.hosts();
  if (!owner.is_host()) flow.fill(0);

  IdVector<Vertex, std::uint16_t>& senders = arrives;
  senders.assign(next.size(), 0);
  for (const Channel c : next) {
    if (c.valid()) ++senders[graph.to(c)];
  }
  downstream.resize(next.size() + 1);
  std::size_t count = 0;
  for (const Vertex v : graph.vertices()) {
    downstream[count] = v;
    count += senders[v] == 0 ? 1U : 0U;
  }
  for (std::size_t head = 0; head < count; ++head) {
    const Vertex v = downstream[head];
    if (!next[v].valid()) continue;
    const Vertex onward = downstream[count] = graph.to(next[v]);
    flow[onward] += flow[v];
    count += --senders[onward] == 0 ? 1U : 0U;
  }
  downstream.resize(count);
  arrives.fill(0);
  arrives[home] = 1;
  for (std::size_t i = count; i-- > 0;) {
    const Vertex v = downstream[i];
    if (next[v].valid()) arrives[v] = arrives[graph.to(next[v])];
  }
}

std::vector<Lid> lids_of(const SwitchGraph& graph) {
  std::vector<Lid> lids;
  for (const Vertex v : graph.vertices()) {
    for (const EndpointId id : graph.endpoints(v)) {
      for (const Lid lid : graph.fabric().endpoint(id).lids()) lids.push_back(lid);
    }
  }
  std::ranges::sort(lids);
  return lids;
}

}  // namespace ibweave::engines
