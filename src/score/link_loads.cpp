#include "score/link_loads.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "support/parallel.h"

namespace ibweave {
namespace {

/// What every thread reads.
struct Wiring {
  explicit Wiring(const Fabric& fabric) : next(fabric.switch_ports().size()), hosts(fabric.switches().size()) {
    for (const PortId id : fabric.switch_ports()) next[id] = fabric.peer_switch(id);
    for (const EndpointId id : fabric.hosts()) {
      const SwitchId home = fabric.endpoint(id).home;
      if (home.valid() && hosts[home]++ == 0) homes.push_back(home);
    }
    std::ranges::sort(homes);
  }

  IdVector<PortId, SwitchId> next;
  IdVector<SwitchId, std::uint32_t> hosts;
  std::vector<SwitchId> homes;
};

/// Moves all senders towards one destination hop by hop, and merges those that meet.
class RouteCounter {
 public:
  RouteCounter(const Fabric& fabric, const ForwardingTables& tables, const Wiring& wiring)
      : fabric_(fabric), tables_(tables), wiring_(wiring), loads_(wiring.next.size()), waiting_(wiring.hosts.size()) {}

  void add_routes_to(const Endpoint& host) {
    for (const SwitchId home : wiring_.homes)
      advance(home, host.lid, wiring_.hosts[home] - (home == host.home ? 1 : 0));
    // Only a forwarding loop has more hops than there are switches.
    for (std::size_t hop = 1; !arrived_.empty(); ++hop) {
      std::swap(arrived_, leaving_);
      arrived_.clear();
      for (const SwitchId at : leaving_) {
        const std::uint32_t senders = std::exchange(waiting_[at], 0);
        if (hop < waiting_.size()) advance(at, host.lid, senders);
      }
    }
  }

  [[nodiscard]] const LinkLoads& loads() const { return loads_; }

 private:
  void advance(SwitchId at, Lid lid, std::uint32_t senders) {
    const PortId link = fabric_.port_id(at, tables_.port(at, lid));
    if (!link.valid() || !wiring_.next[link].valid() || senders == 0) return;
    loads_[link] += senders;
    const SwitchId next = wiring_.next[link];
    if (waiting_[next] == 0) arrived_.push_back(next);
    waiting_[next] += senders;
  }

  const Fabric& fabric_;
  const ForwardingTables& tables_;
  const Wiring& wiring_;
  LinkLoads loads_;
  IdVector<SwitchId, std::uint32_t> waiting_;
  std::vector<SwitchId> arrived_;
  std::vector<SwitchId> leaving_;
};

}  // namespace

LinkLoads count_routes(const Fabric& fabric, const ForwardingTables& tables) {
  const Wiring wiring(fabric);
  PerThread<RouteCounter> counters([&] { return RouteCounter(fabric, tables, wiring); });
  parallel_blocks(fabric.top_lid().index() + 1, 256, [&](std::size_t first, std::size_t last) {
    RouteCounter& counter = counters.local();
    for (const Lid lid : IdRange<Lid>(first, last)) {
      if (!fabric.owner(lid).valid()) continue;
      const Endpoint& owner = fabric.endpoint(fabric.owner(lid));
      if (owner.is_host() && owner.lid == lid) counter.add_routes_to(owner);
    }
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
