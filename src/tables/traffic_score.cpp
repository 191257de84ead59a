#include "tables/traffic_score.h"

#include <algorithm>

namespace ibweave {
inline namespace tables {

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

}  // namespace tables
}  // namespace ibweave
