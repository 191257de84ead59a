#include "fabric/neighbour_order.h"

#include <algorithm>

namespace ibweave::inline fabric {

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

}  // namespace ibweave::inline fabric
