#include "fabric/workload.h"

#include <algorithm>
#include <map>
#include <string>
#include <tuple>

#include "fabric/describe.h"

namespace ibweave {
inline namespace fabric {

double busiest_host(const Fabric& fabric, const TrafficMatrix& traffic) {
  double most = 0;
  for (const auto& [own, other] :
       {std::pair(&TrafficRow::from, &TrafficRow::to), std::pair(&TrafficRow::to, &TrafficRow::from)}) {
    IdVector<EndpointId, double> carried(fabric.endpoints().size());
    IdVector<EndpointId, const TrafficRow*> is_other_in(fabric.endpoints().size());
    for (const TrafficRow& row : traffic) {
      for (const EndpointId host : row.*other) is_other_in[host] = &row;
      for (const EndpointId host : row.*own) {
        const std::size_t partners = (row.*other).size() - (is_other_in[host] == &row ? 1 : 0);
        most = std::max(most, carried[host] += row.weight * static_cast<double>(partners));
      }
    }
  }
  return most;
}

std::uint32_t reference_rate(const Fabric& fabric) {
  std::map<std::uint32_t, std::size_t> hosts_at;
  for (const EndpointId id : fabric.hosts()) ++hosts_at[fabric.megabits_per_second(fabric.endpoint(id).port)];
  const auto most = std::ranges::max_element(hosts_at, {}, [](const auto& entry) { return entry.second; });
  return most == hosts_at.end() ? 1 : most->first;
}

std::vector<EndpointId> hosts_by_name(const Fabric& fabric) {
  std::vector<EndpointId> hosts(fabric.hosts().begin(), fabric.hosts().end());
  IdVector<NodeId, std::string> keys(fabric.nodes().size());
  for (const NodeId id : fabric.nodes()) keys[id] = natural_order_key(fabric.node(id).description);
  const auto place = [&](EndpointId id) {
    const Endpoint& host = fabric.endpoint(id);
    const NodeId home = host.home.valid() ? Fabric::node_of(host.home) : host.node;
    return std::tuple<const std::string&, NodeId, PortNumber, EndpointId>(keys[home], home, host.home_port, id);
  };
  std::ranges::sort(hosts, [&](EndpointId a, EndpointId b) {
    const int order = keys[fabric.endpoint(a).node].compare(keys[fabric.endpoint(b).node]);
    return order != 0 ? order < 0 : place(a) < place(b);
  });
  return hosts;
}

}  // namespace fabric
}  // namespace ibweave
