#include "tables/changes.h"

#include <vector>

namespace ibweave {

std::uint64_t count_changed_entries(const Fabric& fabric, const ForwardingTables& before,
                                    const ForwardingTables& after) {
  std::vector<std::uint8_t> is_host(fabric.top_lid().index() + 1);
  for (const EndpointId host : fabric.hosts()) {
    for (const Lid lid : fabric.endpoint(host).lids()) is_host[lid.index()] = 1;
  }
  std::uint64_t changed = 0;
  for (const SwitchId id : fabric.switches()) {
    const std::span<const PortNumber> old_row = before.row(id);
    const std::span<const PortNumber> new_row = after.row(id);
    std::uint16_t in_row = 0;  // narrow and free of branches, so that the loop is vectorised
    for (std::size_t lid = 0; lid < is_host.size(); ++lid) {
      const PortNumber old = old_row[lid];
      in_row += static_cast<std::uint16_t>(is_host[lid] & (old.valid() ? 1 : 0) & (old != new_row[lid] ? 1 : 0));
    }
    changed += in_row;
  }
  return changed;
}

}  // namespace ibweave
