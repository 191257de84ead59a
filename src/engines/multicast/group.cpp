#include "engines/multicast/group.h"

#include <algorithm>

namespace ibweave::engines {

std::vector<std::vector<EndpointId>> members_by_island(const Fabric& fabric,
                                                       const std::vector<std::vector<SwitchId>>& islands,
                                                       const MulticastGroup& group) {
  std::vector<std::vector<EndpointId>> parts;
  for (const std::vector<SwitchId>& island : islands) {
    std::vector<EndpointId> part = group.members;
    std::erase_if(part, [&](EndpointId id) { return !std::ranges::binary_search(island, fabric.endpoint(id).home); });
    if (part.size() > 1) parts.push_back(std::move(part));
  }
  return parts;
}

}  // namespace ibweave::engines
