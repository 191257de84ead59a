#include "engines/repair/repair_state.h"

#include <utility>

namespace ibweave::engines {
namespace {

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

}  // namespace

RepairState::RepairState(SwitchGraph island, const NextHops& old_hops, const NextHops& hops, Routing& routing)
    : graph(std::move(island)),
      lids(lids_of(graph)),
      demand(graph, {}, {}),
      turns(graph),
      lanes(graph, routing),
      old_entries(graph, old_hops),
      entries(graph, hops),
      tables(routing.tables),
      dependencies(turns, lanes.lanes()),
      loads(graph, demand.host_cable_load()) {}

void CountedTree::load(const RepairState& state, const NextChannels& entries, Lid to) {
  read(entries, lid = to);
  count_hops(hops);
  if (!state.is_host(lid)) return flow.assign(next.size(), 0);
  state.demand.sources({lid, home}, flow);
  accumulate(flow);
}

}  // namespace ibweave::engines
