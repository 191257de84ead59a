#include "engines/multicast/group.h"

namespace ibweave::engines {

std::vector<std::vector<EndpointId>> members_by_island(const Fabric& fabric, const MulticastGroup& group) {
  std::vector<std::vector<EndpointId>> parts(fabric.islands().switches.size());
  for (const EndpointId id : group.members) {
    if (const SwitchId home = fabric.endpoint(id).home; home.valid()) parts[fabric.islands().of[home]].push_back(id);
  }
  std::erase_if(parts, [](const std::vector<EndpointId>& part) { return part.size() < 2; });
  return parts;
}

}  // namespace ibweave::engines
