// What given traffic puts on the links, if all of it runs at once.
#pragma once

#include "fabric/workload.h"
#include "tables/spread_routes.h"

namespace ibweave {
inline namespace tables {

struct TrafficScore {
  PortId busiest;       ///< for its rate; none if nothing crosses between switches
  double max_load = 0;  ///< on that link, in the traffic's weights, scaled to reference_rate()
  /// The share of line rate that the busiest host can reach if all flows keep their proportions. 0 if one is lost.
  double bandwidth = 1;
};

/// O(hops) for each receiver and each switch that sends to it.
TrafficScore score_traffic(const NextHops& routes, const TrafficMatrix& traffic);
/// O(a fan) for each row and each fan of its receivers.
TrafficScore score_traffic(const SpreadRoutes& routes, const TrafficMatrix& traffic);

}  // namespace tables
}  // namespace ibweave
