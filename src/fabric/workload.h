// What the hosts of a fabric send to each other, where that is not all to all.
#pragma once

#include <vector>

#include "fabric/fabric.h"

namespace ibweave {
inline namespace fabric {

/// Each host of `from` sends `weight` to each other host of `to`. Rows add up.
struct TrafficRow {
  std::vector<EndpointId> from;
  std::vector<EndpointId> to;
  double weight = 1;
};
using TrafficMatrix = std::vector<TrafficRow>;
inline constexpr double kMostTrafficWeight = 1e30;  // leaves room for sums

/// The most that one host sends or receives.
double busiest_host(const Fabric& fabric, const TrafficMatrix& traffic);

/// The most common rate of the hosts' cables, in Mb/s. Weighted loads are scaled to it: a link of half this rate
/// counts each route twice.
std::uint32_t reference_rate(const Fabric& fabric);

/// As a scheduler gives ranks: by description, with node9 before node10. Namesakes go switch by switch, in the order of
/// those switches' descriptions and GUIDs, and then by port.
std::vector<EndpointId> hosts_by_name(const Fabric& fabric);

}  // namespace fabric
}  // namespace ibweave
