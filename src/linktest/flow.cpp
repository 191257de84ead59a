#include "linktest/flow.h"

#include <algorithm>

namespace ibweave::linktest {

std::vector<PortId> links_of(const NextHops& routes, Flow flow) {
  const Fabric& fabric = routes.fabric();
  const Endpoint& source = fabric.endpoint(flow.from);
  std::vector<PortId> links = {source.port};
  if (!routes.follow(source.home, flow.to, [&](PortId link) { links.push_back(link); })) return {};
  links.push_back(link_into(fabric, fabric.owner(flow.to)));
  return links;
}

double line_rate(const Fabric& fabric, std::span<const PortId> links) {
  std::uint32_t slowest = UINT32_MAX;
  for (const PortId link : links) slowest = std::min(slowest, fabric.megabits_per_second(link));
  // A fabric without any known rate counts every link as 1 Mb/s.
  return slowest > 1 ? slowest / 1000.0 : 0;
}

}  // namespace ibweave::linktest
