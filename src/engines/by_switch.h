// For engines whose routes and SLs depend only on the switches at the two ends.
#pragma once

#include <algorithm>
#include <optional>

#include "fabric/switch_graph.h"
#include "support/parallel.h"
#include "tables/routing.h"

namespace ibweave::engines {

/// Sends all LIDs at `home` by `port`, or else delivers them.
inline void write_entries_for(const SwitchGraph& graph, Vertex home, std::optional<PortNumber> port,
                              std::span<PortNumber> row) {
  for (const EndpointId id : graph.endpoints(home)) {
    const Endpoint& endpoint = graph.fabric().endpoint(id);
    for (const Lid lid : endpoint.lids()) row[lid.index()] = port.value_or(endpoint.home_port);
  }
}

/// Fills the rows of the graph's switches whole. `next(v, home)` is the channel by which one switch sends to all LIDs
/// at another, or none. It is called on several threads at once.
template <class Next>
void write_routes_by_switch(const SwitchGraph& graph, Next next, ForwardingTables& tables) {
  parallel_blocks(graph.vertices().size(), 64, [&](std::size_t first, std::size_t last) {
    for (const Vertex v : IdRange<Vertex>(first, last)) {
      const std::span<PortNumber> row = tables.row(graph.switch_of(v));
      std::ranges::fill(row, PortNumber());
      write_entries_for(graph, v, std::nullopt, row);
      for (const Vertex home : graph.vertices()) {
        const Channel c = home == v ? Channel() : next(v, home);
        if (c.valid()) write_entries_for(graph, home, graph.port_number(c), row);
      }
    }
  });
}

inline PathSls::Class sl_class_of(SwitchId id) { return static_cast<PathSls::Class>(id.index()); }

/// SL 0 throughout, with a class for each switch and one more for what has none. A node with ports at several switches
/// goes with the last.
inline PathSls sls_by_switch(const Fabric& fabric) {
  const PathSls::Class homeless = sl_class_of(SwitchId(fabric.switches().size()));
  IdVector<NodeId, PathSls::Class> sources(fabric.nodes().size(), homeless);
  IdVector<Lid, PathSls::Class> destinations(fabric.top_lid().index() + 1, homeless);
  for (const EndpointId id : fabric.endpoints()) {
    const Endpoint& endpoint = fabric.endpoint(id);
    if (!endpoint.home.valid()) continue;
    sources[endpoint.node] = sl_class_of(endpoint.home);
    for (const Lid lid : endpoint.lids()) destinations[lid] = sl_class_of(endpoint.home);
  }
  return {std::move(sources), std::move(destinations)};
}

}  // namespace ibweave::engines
