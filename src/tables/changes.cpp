#include "tables/changes.h"

#include <atomic>
#include <cstring>

#include "support/parallel.h"
#include "support/vectors.h"

namespace ibweave {
inline namespace tables {
namespace {

IBWEAVE_WIDE_VECTORS std::uint16_t count_in_row(std::span<const std::uint8_t> is_host, const PortNumber* before,
                                                const PortNumber* after) {
  std::uint16_t changed = 0;  // narrow and free of branches, so that the loop is vectorised
  for (std::size_t lid = 0; lid < is_host.size(); ++lid) {
    const auto old = static_cast<std::uint8_t>(before[lid].index());
    const auto now = static_cast<std::uint8_t>(after[lid].index());
    changed += static_cast<std::uint8_t>(is_host[lid] & (old != PortNumber().index() ? 1 : 0) & (old != now ? 1 : 0));
  }
  return changed;
}

IBWEAVE_WIDE_VECTORS void mark_differences(const PortNumber* before, const PortNumber* after,
                                           std::span<std::uint8_t> differs) {
  for (std::size_t lid = 0; lid < differs.size(); ++lid)
    differs[lid] |= static_cast<std::uint8_t>(before[lid].index() ^ after[lid].index());
}

}  // namespace

ChangedEntries find_changes(const Fabric& fabric, const ForwardingTables& before, const ForwardingTables& after) {
  ChangedEntries changes;
  std::vector<std::uint8_t> differs(fabric.top_lid().index() + 1);
  for (const SwitchId id : fabric.switches()) {
    if (std::memcmp(before.row(id).data(), after.row(id).data(), before.row(id).size_bytes()) == 0) continue;
    changes.switches.push_back(id);
    mark_differences(before.row(id).data(), after.row(id).data(), differs);
  }
  for (const Lid lid : IdRange<Lid>(0, differs.size())) {
    if (differs[lid.index()] != 0) changes.lids.push_back(lid);
  }
  return changes;
}

TableDelta differences(const Fabric& fabric, const ForwardingTables& from, const ForwardingTables& to) {
  const ChangedEntries changes = find_changes(fabric, from, to);
  TableDelta delta;
  for (const SwitchId id : changes.switches) {
    for (const Lid lid : changes.lids) {
      if (from.port(id, lid) != to.port(id, lid)) delta.push_back({id, lid, to.port(id, lid)});
    }
  }
  return delta;
}

std::uint64_t count_changed_entries(const Fabric& fabric, const ForwardingTables& before,
                                    const ForwardingTables& after) {
  std::vector<std::uint8_t> is_host(fabric.top_lid().index() + 1);
  for (const EndpointId host : fabric.hosts()) {
    for (const Lid lid : fabric.endpoint(host).lids()) is_host[lid.index()] = 1;
  }
  std::atomic<std::uint64_t> changed = 0;
  parallel_blocks(fabric.switches().size(), 64, [&](std::size_t first, std::size_t last) {
    for (const SwitchId id : IdRange<SwitchId>(first, last))
      changed += count_in_row(is_host, before.row(id).data(), after.row(id).data());
  });
  return changed;
}

}  // namespace tables
}  // namespace ibweave
