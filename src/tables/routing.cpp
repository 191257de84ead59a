#include "tables/routing.h"

namespace ibweave {
inline namespace tables {

bool Routing::adapts(const Fabric& fabric) const {
  if (groups.empty()) return false;
  const std::vector<Lid> lids = lids_in_use(fabric);
  for (const SwitchId id : fabric.switches()) {
    for (const Lid lid : lids) {
      PortSet others = groups.ports(id, lid);
      others.remove(tables.port(id, lid));
      if (!others.empty()) return true;
    }
  }
  return false;
}

}  // namespace tables
}  // namespace ibweave
