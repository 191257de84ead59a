// The one way to follow routes through forwarding tables; only the verifier has its own, on purpose. Lanes are ignored:
// this says where packets go, not whether that is safe.
//
// It follows the static ports. spread_routes.h follows all the choices of an adaptive routing.
#pragma once

#include <cstdint>
#include <vector>

#include "fabric/fabric.h"
#include "support/assert.h"
#include "tables/forwarding_tables.h"

namespace ibweave {
inline namespace tables {

/// The hosts that one switch delivers to. They share their routes to everyone else.
struct SourceGroup {
  SwitchId home;
  std::vector<EndpointId> hosts;
};

/// By rising switch, each with its hosts in the given order. Hosts that are cabled to no switch are left out.
std::vector<SourceGroup> group_by_home(const Fabric& fabric, std::span<const EndpointId> hosts);

/// A walk of many routes is quick if it takes this many destinations with neighbouring LIDs at a time, since they share
/// one cache line of each table.
inline constexpr std::size_t kDestinationsPerBlock = 64;

std::vector<EndpointId> hosts_by_lid(const Fabric& fabric);

/// The adapter or router that `id` is cabled to back to back, and reaches without any table; usually none.
EndpointId direct_peer(const Fabric& fabric, EndpointId id);

class NextHops {
 public:
  NextHops(const Fabric& fabric, const ForwardingTables& tables);

  [[nodiscard]] const Fabric& fabric() const { return fabric_; }
  [[nodiscard]] const ForwardingTables& tables() const { return tables_; }

  /// The link by which a switch sends to `lid`; none if it has no entry, or no such port.
  [[nodiscard]] PortId exit(SwitchId at, Lid lid) const {
    IBWEAVE_ASSERT(fabric_.switches().contains(at) && lid <= fabric_.top_lid());
    const std::size_t number = tables_.port(at, lid).index();
    return number < ports_[at].count ? ports_[at].first + number : PortId();
  }
  /// Whether exit() is the link at this port, in one look at the table.
  [[nodiscard]] bool may_exit_by(SwitchId at, Lid lid, PortNumber port) const { return tables_.port(at, lid) == port; }
  /// The first of `lids` that a switch's link is an exit for, or none.
  [[nodiscard]] Lid first_lid_by(PortId link, IdRange<Lid> lids) const;
  /// All the LIDs that it is the exit for, in rising order.
  [[nodiscard]] std::vector<Lid> lids_by(PortId link) const;
  /// Starts to load the entry into the cache.
  void prefetch(SwitchId at, Lid lid) const { __builtin_prefetch(&tables_.row(at)[lid.index()]); }

  /// The switch that a switch's link leads to, or none.
  [[nodiscard]] SwitchId next(PortId link) const { return next_[link]; }

  /// Calls `visit` with each link between switches on the way, and says whether the packet arrives.
  /// A forwarding loop is left after a few rounds. `from` may be none, for a host without a switch.
  template <class Visit>
  bool follow(SwitchId from, Lid lid, Visit visit) const {
    SwitchId landmark;  // moved at every power of two (Brent's cycle test)
    for (std::size_t hops = 1; from.valid() && from != landmark; ++hops) {
      const PortId link = exit(from, lid);
      if (!link.valid()) return false;
      if (!next_[link].valid()) return receiver_[link].valid() && receiver_[link] == fabric_.owner(lid);
      visit(link);
      if ((hops & (hops - 1)) == 0) landmark = from;
      from = next_[link];
    }
    return false;
  }
  [[nodiscard]] bool arrives(SwitchId from, Lid lid) const {
    return follow(from, lid, [](PortId /*link*/) {});
  }
  /// Whether the way ends at an entry that a partial table lacks.
  [[nodiscard]] bool ends_unknown(SwitchId from, Lid lid) const;

 private:
  struct Ports {
    PortId first;
    std::uint32_t count = 0;
  };

  const Fabric& fabric_;
  const ForwardingTables& tables_;
  IdVector<SwitchId, Ports> ports_;
  IdVector<PortId, SwitchId> next_;
  IdVector<PortId, EndpointId> receiver_;
};

}  // namespace tables
}  // namespace ibweave
