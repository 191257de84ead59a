#include "score/link_loads.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "score/routes.h"
#include "support/parallel.h"

namespace ibweave {
namespace {

constexpr std::size_t kLidsPerBlock = 64;  // one cache line of a table

/// Moves all senders towards a block of destinations hop by hop, and merges those that meet.
class RouteCounter {
 public:
  RouteCounter(const Routes& routes, const std::vector<HostGroup>& groups)
      : routes_(routes),
        groups_(groups),
        loads_(routes.fabric().switch_ports().size()),
        waiting_(routes.fabric().switches().size()),
        queued_(waiting_.size()) {}

  void add_routes_to(IdRange<Lid> lids) {
    const Fabric& fabric = routes_.fabric();
    Senders is_target{};
    std::array<SwitchId, kLidsPerBlock> target_home;
    for (std::size_t i = 0; i < lids.size(); ++i) {
      const EndpointId id = fabric.owner(lids[i]);
      is_target[i] = id.valid() && fabric.endpoint(id).is_host() && fabric.endpoint(id).lid == lids[i] ? 1 : 0;
      if (is_target[i] != 0) target_home[i] = fabric.endpoint(id).home;
    }
    if (is_target == Senders{}) return;
    for (const auto& [home, hosts] : groups_) {
      Senders senders = is_target;
      for (std::size_t i = 0; i < kLidsPerBlock; ++i) {
        senders[i] *= static_cast<std::uint32_t>(hosts.size()) - (target_home[i] == home ? 1 : 0);
      }
      advance(home, lids, senders);
    }
    // Only a forwarding loop has more hops than there are switches.
    for (std::size_t hop = 1; !arrived_.empty(); ++hop) {
      std::swap(arrived_, leaving_);
      arrived_.clear();
      for (const SwitchId at : leaving_) {
        const Senders senders = std::exchange(waiting_[at], {});
        queued_[at] = 0;
        if (hop < waiting_.size()) advance(at, lids, senders);
      }
    }
  }

  [[nodiscard]] const LinkLoads& loads() const { return loads_; }

 private:
  using Senders = std::array<std::uint32_t, kLidsPerBlock>;

  void advance(SwitchId at, IdRange<Lid> lids, const Senders& senders) {
    const std::span<const PortNumber> entries = routes_.tables().row(at).subspan(lids[0].index(), lids.size());
    const IdRange<PortId> ports = routes_.fabric().ports(at);
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (senders[i] == 0 || entries[i].index() >= ports.size()) continue;
      const PortId link = ports[entries[i].index()];
      const SwitchId next = routes_.next(link);
      if (!next.valid()) continue;
      loads_[link] += senders[i];
      waiting_[next][i] += senders[i];
      if (queued_[next] == 0) arrived_.push_back(next);
      queued_[next] = 1;
    }
  }

  const Routes& routes_;
  const std::vector<HostGroup>& groups_;
  LinkLoads loads_;
  IdVector<SwitchId, Senders> waiting_;
  IdVector<SwitchId, std::uint32_t> queued_;
  std::vector<SwitchId> arrived_;
  std::vector<SwitchId> leaving_;
};

}  // namespace

LinkLoads count_routes(const Fabric& fabric, const ForwardingTables& tables) {
  const Routes routes(fabric, tables);
  const std::vector<HostGroup> groups = group_by_home(fabric, fabric.hosts());
  PerThread<RouteCounter> counters([&] { return RouteCounter(routes, groups); });
  parallel_blocks(fabric.top_lid().index() + 1, kLidsPerBlock, [&](std::size_t first, std::size_t last) {
    counters.local().add_routes_to({first, last});
  });
  LinkLoads total(fabric.switch_ports().size());
  counters.for_each([&](const RouteCounter& counter) {
    for (const PortId id : total.ids()) total[id] += counter.loads()[id];
  });
  return total;
}

PortId busiest_link(const LinkLoads& loads) {
  const auto most = std::ranges::max_element(loads);
  return most == loads.end() || *most == 0 ? PortId() : PortId(static_cast<std::size_t>(most - loads.begin()));
}

}  // namespace ibweave
