#include "tables/changes.h"

#include <atomic>
#include <vector>

#include "support/parallel.h"
#include "support/vectors.h"

namespace ibweave {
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

}  // namespace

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

}  // namespace ibweave
