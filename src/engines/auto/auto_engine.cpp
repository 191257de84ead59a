#include "engines/auto/auto_engine.h"

#include "engines/tree/tree_engine.h"

namespace ibweave {
namespace {

/// For each vertex, the channel that leads towards `root` in a breadth-first tree of the channels that are `usable`.
IdVector<Vertex, Channel> grow_tree(const SwitchGraph& graph, Vertex root, const IdVector<Channel, bool>& usable) {
  IdVector<Vertex, Channel> toward(graph.vertices().size());
  std::vector<Vertex> queue{root};
  for (std::size_t head = 0; head < queue.size(); ++head) {
    for (const Channel c : graph.out(queue[head])) {
      if (!usable[c] || graph.to(c) == root || toward[graph.to(c)].valid()) continue;
      toward[graph.to(c)] = graph.reverse(c);
      queue.push_back(graph.to(c));
    }
  }
  return toward;
}

void route_along_tree(const SwitchGraph& graph, Routing& routing) {
  IdVector<Channel, bool> in_tree(graph.channels().size());
  for (const Channel c : grow_tree(graph, Vertex(0), IdVector<Channel, bool>(in_tree.size(), true))) {
    if (!c.valid()) continue;
    in_tree[c] = in_tree[graph.reverse(c)] = true;
    routing.reserved_tree.push_back(graph.port(c));
  }
  for (const Vertex home : graph.vertices()) {
    const IdVector<Vertex, Channel> toward = grow_tree(graph, home, in_tree);
    for (const EndpointId id : graph.endpoints(home)) {
      const Endpoint& endpoint = graph.fabric().endpoint(id);
      for (const Lid lid : endpoint.lids()) {
        for (const Vertex v : graph.vertices()) {
          routing.tables.set(graph.switch_of(v), lid, v == home ? endpoint.home_port : graph.port_number(toward[v]));
        }
      }
    }
  }
}

}  // namespace

Solution route_auto(const Fabric& fabric, const AutoOptions& options, const Control& control) {
  Solution solution{{ForwardingTables(fabric)}};
  Routing& routing = solution.routing;
  for (std::vector<SwitchId>& island : find_islands(fabric)) {
    const SwitchGraph graph(fabric, std::move(island));
    const Demand demand(graph, {}, options.jobs);
    const std::optional levels = find_levels(graph);
    if (const auto tree =
            levels ? route_tree(graph, *levels, demand, options.effort, control, routing.tables) : std::nullopt) {
      solution.notes.push_back(tree->method);
      routing.host_order.insert(routing.host_order.end(), tree->host_order.begin(), tree->host_order.end());
      routing.reserved_tree.insert(routing.reserved_tree.end(), tree->reserved_tree.begin(), tree->reserved_tree.end());
    } else {
      route_along_tree(graph, routing);
      for (const Vertex v : graph.vertices())
        routing.host_order.insert(routing.host_order.end(), graph.hosts(v).begin(), graph.hosts(v).end());
    }
  }
  return solution;
}

}  // namespace ibweave
