#include "score/link_loads.h"

#include <algorithm>
#include <array>
#include <bit>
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
        waiting_for_(waiting_.size()),
        arrived_(waiting_.size() + 1) {}

  void add_routes_to(IdRange<Lid> lids) {
    const Fabric& fabric = routes_.fabric();
    Targets targets = 0;
    std::array<SwitchId, kLidsPerBlock> target_home;
    for (std::size_t i = 0; i < lids.size(); ++i) {
      const EndpointId id = fabric.owner(lids[i]);
      if (!id.valid() || !fabric.endpoint(id).is_host() || fabric.endpoint(id).lid != lids[i]) continue;
      targets |= Targets{1} << i;
      target_home[i] = fabric.endpoint(id).home;
    }
    if (targets == 0) return;
    for (const auto& [home, hosts] : groups_) {
      Senders senders;
      for (std::size_t i = 0; i < kLidsPerBlock; ++i) {
        senders[i] = static_cast<std::uint16_t>(hosts.size() - (target_home[i] == home ? 1 : 0));
      }
      advance(home, lids[0], targets, senders);
    }
    // Only a forwarding loop has more hops than there are switches.
    for (std::size_t hop = 1; arrivals_ > 0; ++hop) {
      leaving_.assign(arrived_.begin(), arrived_.begin() + static_cast<std::ptrdiff_t>(std::exchange(arrivals_, 0)));
      for (const SwitchId at : leaving_) {
        const Senders senders = std::exchange(waiting_[at], {});
        const Targets wanted = std::exchange(waiting_for_[at], 0);
        if (hop < waiting_.size()) advance(at, lids[0], wanted, senders);
      }
    }
  }

  [[nodiscard]] const LinkLoads& loads() const { return loads_; }

 private:
  using Targets = std::uint64_t;  // a bit for each LID of the block
  using Senders = std::array<std::uint16_t, kLidsPerBlock>;

  void advance(SwitchId at, Lid first, Targets targets, const Senders& senders) {
    const PortNumber* const entries = &routes_.tables().row(at)[first.index()];
    const IdRange<PortId> ports = routes_.fabric().ports(at);
    std::size_t arrivals = arrivals_;
    for (; targets != 0; targets &= targets - 1) {
      const auto i = static_cast<std::size_t>(std::countr_zero(targets));
      if (entries[i].index() >= ports.size()) continue;
      const PortId link = ports[entries[i].index()];
      const SwitchId next = routes_.next(link);
      if (!next.valid()) continue;
      loads_[link] += senders[i];
      waiting_[next][i] += senders[i];
      arrived_[arrivals] = next;  // kept only if it is new, without a branch that could not be predicted
      arrivals += waiting_for_[next] == 0 ? 1U : 0U;
      waiting_for_[next] |= Targets{1} << i;
    }
    arrivals_ = arrivals;
  }

  const Routes& routes_;
  const std::vector<HostGroup>& groups_;
  LinkLoads loads_;
  IdVector<SwitchId, Senders> waiting_;
  IdVector<SwitchId, Targets> waiting_for_;
  std::vector<SwitchId> arrived_;
  std::size_t arrivals_ = 0;
  std::vector<SwitchId> leaving_;
};

}  // namespace

LinkLoads count_routes(const Fabric& fabric, const ForwardingTables& tables) {
  const Routes routes(fabric, tables);
  std::vector<HostGroup> groups = group_by_home(fabric, fabric.hosts());
  // Switches that share neighbours follow each other, so that those counters are still in the cache.
  IdVector<SwitchId, SwitchId> lowest(fabric.switches().size());
  for (const HostGroup& group : groups) {
    for (const PortId link : fabric.ports(group.home))
      lowest[group.home] = std::min(lowest[group.home], routes.next(link));
  }
  std::ranges::stable_sort(groups, {}, [&](const HostGroup& group) { return lowest[group.home]; });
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
