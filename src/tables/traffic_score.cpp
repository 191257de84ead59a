#include "tables/traffic_score.h"

#include <algorithm>
#include <map>

namespace ibweave {
inline namespace tables {
namespace {

TrafficScore rate_loads(const Fabric& fabric, const TrafficMatrix& traffic, const IdVector<PortId, double>& loads,
                        bool is_lost) {
  TrafficScore score;
  const std::uint32_t reference = reference_rate(fabric);
  for (const PortId link : loads.ids()) {
    const double load = loads[link] == 0 ? 0 : loads[link] * reference / fabric.megabits_per_second(link);
    if (load > score.max_load) score = {link, load};
  }
  if (score.max_load > 0) score.bandwidth = std::min(1.0, busiest_host(fabric, traffic) / score.max_load);
  if (is_lost) score.bandwidth = 0;
  return score;
}

}  // namespace

TrafficScore score_traffic(const NextHops& routes, const TrafficMatrix& traffic) {
  const Fabric& fabric = routes.fabric();
  IdVector<PortId, double> loads(fabric.switch_ports().size());
  bool is_lost = false;
  for (const TrafficRow& row : traffic) {
    const std::vector<SourceGroup> groups = group_by_home(fabric, row.from);
    for (const EndpointId to : row.to) {
      const Endpoint& target = fabric.endpoint(to);
      for (const SourceGroup& group : groups) {
        if (group.hosts.size() == 1 && group.hosts.front() == to) continue;
        const double sent = row.weight * static_cast<double>(group.hosts.size());
        if (routes.arrives(group.home, target.lid)) {
          routes.follow(group.home, target.lid, [&](PortId link) { loads[link] += sent; });
        } else {
          is_lost = true;
        }
      }
    }
  }
  return rate_loads(fabric, traffic, loads, is_lost);
}

TrafficScore score_traffic(const SpreadRoutes& routes, const TrafficMatrix& traffic) {
  const Fabric& fabric = routes.fabric();
  IdVector<PortId, double> loads(fabric.switch_ports().size());
  IdVector<Fan::Stop, double> flow;
  bool is_lost = false;
  for (const TrafficRow& row : traffic) {
    const std::vector<SourceGroup> groups = group_by_home(fabric, row.from);
    std::map<std::size_t, std::vector<EndpointId>> by_fan;
    for (const EndpointId to : row.to) by_fan[routes.fan_index(fabric.endpoint(to).lid)].push_back(to);
    for (const auto& [index, receivers] : by_fan) {
      const Fan& fan = routes.fan(index);
      flow.assign(fan.stops(), 0);
      for (const auto& [home, hosts] : groups) {
        flow[Fan::stop_of(home)] = row.weight * static_cast<double>(hosts.size() * receivers.size());
        is_lost = is_lost || (fan.end(home) != WayEnd::kArrives && (hosts.size() > 1 || hosts != receivers));
      }
      fan.spread(flow, [&](PortId link, double amount) { loads[link] += amount; });
    }
  }
  return rate_loads(fabric, traffic, loads, is_lost);
}

}  // namespace tables
}  // namespace ibweave
