#include "engines/repair/grafting.h"

#include <algorithm>
#include <atomic>

#include "support/parallel.h"
#include "tables/next_hops.h"

namespace ibweave::engines {

std::optional<Routing> graft(const Fabric& fabric, const Routing& previous, const Routing& fresh) {
  constexpr std::size_t kLidsAtOnce = 1024;
  const NextHops old(fabric, previous.tables);
  Routing grafted{fresh.tables, {}, {}, {}, previous.host_order, fresh.escape_tree};
  std::atomic<std::uint64_t> broken = 0;
  std::atomic<std::uint64_t> working = 0;
  parallel_blocks(fabric.top_lid().index() + 1, kLidsAtOnce, [&](std::size_t first, std::size_t last) {
    std::uint64_t taken = 0;
    std::uint64_t kept = 0;
    for (const SwitchId id : fabric.switches()) {
      const std::span<const PortNumber> was = previous.tables.row(id).first(last);
      const std::span<PortNumber> row = grafted.tables.row(id);
      for (std::size_t i = first; i < last; ++i) {
        if (was[i] == row[i]) continue;
        const EndpointId owner = fabric.owner(Lid(i));
        if (!owner.valid() || !fabric.endpoint(owner).is_host()) continue;
        const bool arrives = old.arrives(id, Lid(i));
        if (arrives) row[i] = was[i];
        ++(arrives ? kept : taken);
      }
    }
    broken += taken;
    working += kept;
  });
  return working <= broken ? std::optional(std::move(grafted)) : std::nullopt;
}

}  // namespace ibweave::engines
