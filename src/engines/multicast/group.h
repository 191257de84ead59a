#pragma once

#include <string>
#include <vector>

#include "fabric/fabric.h"
#include "tables/routing.h"

namespace ibweave::engines {

inline constexpr std::size_t kMaxMulticastGroups = 0xffff - kFirstMulticastLid.index();

struct MulticastGroup {
  std::string name;
  Lid mlid = kFirstMulticastLid;
  Sl sl{0};
  std::vector<EndpointId> members;  ///< each once
};

/// The members that have a switch, island by island. A member that is alone on its island needs no tree, and is left
/// out.
std::vector<std::vector<EndpointId>> members_by_island(const Fabric& fabric, const MulticastGroup& group);

}  // namespace ibweave::engines
