#include "fabric/front_panel.h"

#include <algorithm>

namespace ibweave {
inline namespace fabric {

std::size_t ports_per_cage(const Fabric& fabric, SwitchId id) {
  constexpr std::size_t kHdrCages = 40;
  constexpr std::size_t kNdrCages = 32;
  Speed fastest = Speed::kUnknown;
  for (const PortId port : fabric.ports(id)) fastest = std::max(fastest, fabric.port(port).link.speed);
  // An odd last port leads to the aggregation node inside.
  const std::size_t ports = fabric.node(id).port_count / 2 * 2;
  if (fastest == Speed::kXdr) return 2;
  if (fastest == Speed::kNdr) return ports == 4 * kNdrCages ? 4 : 2;
  return fastest == Speed::kHdr && ports == 2 * kHdrCages ? 2 : 1;
}

}  // namespace fabric
}  // namespace ibweave
