#include "topology/rails.h"

#include <map>
#include <set>

#include "fabric/describe.h"
#include "support/text.h"
#include "support/votes.h"

namespace ibweave::topology {

std::vector<Server> find_servers(const Fabric& fabric) {
  constexpr std::size_t kMostPorts = 32;  // more make the first word a common noun, as in "host 17"
  std::map<std::pair<std::string_view, NodeId>, Server> by_name;
  for (const EndpointId id : fabric.hosts()) {
    const Endpoint& host = fabric.endpoint(id);
    const Node& node = fabric.node(host.node);
    if (host.home.valid()) by_name[{host_name(node), has_factory_name(node) ? host.node : NodeId()}].push_back(id);
  }
  std::vector<Server> servers;
  for (auto& [name, ports] : by_name) {
    std::map<NodeId, Server> by_node;
    std::set<std::string_view> descriptions;
    for (const EndpointId id : ports) {
      by_node[fabric.endpoint(id).node].push_back(id);
      descriptions.insert(trim(fabric.node(fabric.endpoint(id).node).description));
    }
    if (ports.size() <= kMostPorts && descriptions.size() == by_node.size()) {
      servers.push_back(std::move(ports));
    } else {
      for (auto& [node, own] : by_node) servers.push_back(std::move(own));
    }
  }
  return servers;
}

Rail rail_of(const Fabric& fabric, EndpointId host) {
  const Endpoint& endpoint = fabric.endpoint(host);
  const Node& node = fabric.node(endpoint.node);
  return {trim(trim(node.description).substr(host_name(node).size())), fabric.port(endpoint.port).number};
}

std::size_t count_rails(const SwitchGraph& graph, const std::vector<Server>& servers) {
  IdVector<Vertex, Votes<Rail>> rails_at(graph.vertices().size());
  for (const Server& server : servers) {
    if (server.size() < 2) continue;
    for (const EndpointId id : server) {
      const Vertex home = graph.vertex_of(graph.fabric().endpoint(id).home);
      if (home.valid()) rails_at[home].add(rail_of(graph.fabric(), id));
    }
  }
  std::set<Rail> rails;
  Votes<bool> keeps_to_one;
  for (const Vertex v : graph.vertices()) {
    if (graph.hosts(v).empty()) continue;
    const bool has_a_rail = rails_at[v].total() >= 2 && rails_at[v].agree(3, 4);
    keeps_to_one.add(has_a_rail);
    if (has_a_rail) rails.insert(rails_at[v].winner());
  }
  return keeps_to_one.winner() && rails.size() > 1 ? rails.size() : 0;
}

}  // namespace ibweave::topology
