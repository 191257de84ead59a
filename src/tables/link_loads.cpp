#include "tables/link_loads.h"

#include <algorithm>
#include <array>
#include <bit>
#include <set>
#include <utility>
#include <vector>

#include "fabric/switch_graph.h"
#include "graph/adjacency_array.h"
#include "support/bits.h"
#include "support/parallel.h"
#include "support/vectors.h"

namespace ibweave {
inline namespace tables {
namespace {

using BlockCounts = std::array<std::uint16_t, kDestinationsPerBlock>;  // for each LID of a block

/// A switch's link to another switch.
struct Exit {
  PortId link;
  SwitchId next;
  std::uint16_t number = 0;
};
using Exits = AdjacencyArray<SwitchId, Exit>;

/// Adds to `onward` the senders whose entry is `port`, and returns their sum.
inline std::uint32_t pass_on(const BlockCounts& entries, std::uint16_t port, const BlockCounts& senders,
                             std::uint16_t* __restrict onward) {
  std::uint32_t total = 0;
  for (std::size_t i = 0; i < kDestinationsPerBlock; ++i) {
    const auto passing = static_cast<std::uint16_t>(senders[i] & (entries[i] == port ? 0xffff : 0));
    onward[i] += passing;
    total += passing;
  }
  return total;
}

/// A bit for each count that is not 0.
inline std::uint64_t bits_of(const BlockCounts& counts) {
  std::array<std::uint8_t, kDestinationsPerBlock> bytes;
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = counts[i] != 0 ? 1 : 0;
  return odd_bytes(bytes);
}

/// Moves all senders towards a block of destinations hop by hop, and merges those that meet.
class RouteCounter {
 public:
  RouteCounter(const NextHops& routes, const Exits& exits, const std::vector<SourceGroup>& groups,
               std::size_t lid_offset, const std::set<Lid>& skipped, Passages* passages)
      : routes_(routes),
        exits_(exits),
        groups_(groups),
        lid_offset_(lid_offset),
        skipped_(skipped),
        passages_(passages),
        loads_(routes.fabric().switch_ports().size()),
        waiting_(routes.fabric().switches().size()),
        is_listed_(waiting_.size()),
        arrived_(waiting_.size() + 1) {}

  IBWEAVE_WIDE_VECTORS void add_routes_to(IdRange<Lid> lids) {
    const Fabric& fabric = routes_.fabric();
    BlockCounts is_target{};
    BlockCounts target_home{};  // switches have LIDs, so their numbers fit
    for (std::size_t i = 0; i < lids.size(); ++i) {
      const EndpointId id = fabric.owner(lids[i]);
      if (!id.valid() || !fabric.endpoint(id).is_host() || fabric.endpoint(id).lid + lid_offset_ != lids[i]) continue;
      is_target[i] = skipped_.contains(lids[i]) ? 0 : 1;
      target_home[i] = static_cast<std::uint16_t>(fabric.endpoint(id).home.index());
    }
    if (is_target == BlockCounts{}) return;
    for (std::size_t group = 0; group < groups_.size(); ++group) {
      if (group + kAhead < groups_.size()) routes_.prefetch(groups_[group + kAhead].home, lids[0]);
      const auto& [home, hosts] = groups_[group];
      const auto count = static_cast<std::uint16_t>(hosts.size());
      const auto here = static_cast<std::uint16_t>(home.index());
      BlockCounts senders;
      for (std::size_t i = 0; i < kDestinationsPerBlock; ++i)
        senders[i] = static_cast<std::uint16_t>(is_target[i] * (count - (target_home[i] == here ? 1 : 0)));
      note_passage(home, lids, UINT64_MAX);
      advance_by_port(home, lids, senders);
    }
    // Only a forwarding loop has more hops than there are switches.
    for (std::size_t hop = 1; arrivals_ > 0; ++hop) {
      leaving_.assign(arrived_.begin(), arrived_.begin() + static_cast<std::ptrdiff_t>(std::exchange(arrivals_, 0)));
      for (std::size_t i = 0; i < leaving_.size(); ++i) {
        if (i + kAhead < leaving_.size()) routes_.prefetch(leaving_[i + kAhead], lids[0]);
        const BlockCounts senders = std::exchange(waiting_[leaving_[i]], {});
        is_listed_[leaving_[i]] = 0;
        hop < waiting_.size() ? advance(leaving_[i], lids, senders) : note_loops(lids, senders);
      }
    }
  }

  [[nodiscard]] const LinkLoads& loads() const { return loads_; }
  /// The loads hold the laps of these.
  [[nodiscard]] const std::set<Lid>& looping() const { return looping_; }

 private:
  static constexpr std::size_t kAhead = 4;  // switches

  void note_loops(IdRange<Lid> lids, const BlockCounts& senders) {
    for (std::size_t i = 0; i < lids.size(); ++i) {
      if (senders[i] > 0) looping_.insert(lids[i]);
    }
  }

  [[gnu::always_inline]] void note_passage(SwitchId at, IdRange<Lid> lids, std::uint64_t bits) {
    if (passages_ != nullptr) passages_->add_block(at, lids[0], bits);
  }

  [[gnu::always_inline]] void advance(SwitchId at, IdRange<Lid> lids, const BlockCounts& senders) {
    const std::uint64_t wanted = bits_of(senders);
    note_passage(at, lids, wanted);
    if (static_cast<std::size_t>(std::popcount(wanted)) > exits_[at].size()) return advance_by_port(at, lids, senders);
    for_each_bit(wanted, [&](std::size_t i) {
      const PortId link = routes_.exit(at, lids[i]);
      if (!link.valid() || !routes_.next(link).valid()) return;
      loads_[link] += senders[i];
      waiting_[routes_.next(link)][i] += senders[i];
      list(routes_.next(link), true);
    });
  }

  /// Takes the whole block once for each link, which pays where most of its LIDs have senders. It reads the raw row,
  /// since that is what vectorises.
  IBWEAVE_WIDE_VECTORS void advance_by_port(SwitchId at, IdRange<Lid> lids, const BlockCounts& senders) {
    const PortNumber* const row = &routes_.tables().row(at)[lids[0].index()];
    BlockCounts entries{};
    for (std::size_t i = 0; i < lids.size(); ++i) entries[i] = static_cast<std::uint16_t>(row[i].index());
    for (const Exit& exit : exits_[at]) {
      const std::uint32_t passing = pass_on(entries, exit.number, senders, waiting_[exit.next].data());
      loads_[exit.link] += passing;
      if (is_listed_[exit.next] == 0) list(exit.next, passing > 0);
    }
  }

  /// Without a branch, which could not be predicted.
  void list(SwitchId at, bool has_senders) {
    arrived_[arrivals_] = at;
    arrivals_ += has_senders && is_listed_[at] == 0 ? 1U : 0U;
    is_listed_[at] |= has_senders ? 1U : 0U;
  }

  const NextHops& routes_;
  const Exits& exits_;
  const std::vector<SourceGroup>& groups_;
  std::size_t lid_offset_;
  const std::set<Lid>& skipped_;
  Passages* passages_;
  std::set<Lid> looping_;
  LinkLoads loads_;
  IdVector<SwitchId, BlockCounts> waiting_;
  IdVector<SwitchId, std::uint32_t> is_listed_;
  std::vector<SwitchId> arrived_;
  std::size_t arrivals_ = 0;
  std::vector<SwitchId> leaving_;
};

std::vector<SourceGroup> senders_in_order(const Fabric& fabric, std::span<const EndpointId> senders) {
  IdVector<SwitchId, std::size_t> place(fabric.switches().size());
  std::size_t next = 0;
  for (const SwitchId id : order_by_neighbours(fabric)) place[id] = next++;
  std::vector<SourceGroup> groups = group_by_home(fabric, senders);
  std::ranges::sort(groups, {}, [&](const SourceGroup& group) { return place[group.home]; });
  return groups;
}

/// Leaves out the LIDs in `looping`, and adds to it those that it finds.
LinkLoads count_in_blocks(const NextHops& routes, const std::vector<SourceGroup>& groups, std::size_t lid_offset,
                          std::set<Lid>& looping, Passages* passages) {
  const Fabric& fabric = routes.fabric();
  const Exits exits(fabric.switches().size(), [&](auto add) {
    for (const PortId link : fabric.switch_ports()) {
      const auto number = static_cast<std::uint16_t>(fabric.port(link).number.index());
      if (routes.next(link).valid()) add(fabric.switch_at(link), Exit{link, routes.next(link), number});
    }
  });
  PerThread<RouteCounter> counters([&] { return RouteCounter(routes, exits, groups, lid_offset, looping, passages); });
  parallel_blocks(fabric.top_lid().index() + 1, kDestinationsPerBlock, [&](std::size_t first, std::size_t last) {
    counters.local().add_routes_to({first, last});
  });
  LinkLoads total(fabric.switch_ports().size());
  counters.for_each([&](const RouteCounter& counter) {
    for (const PortId id : total.ids()) total[id] += counter.loads()[id];
    looping.insert(counter.looping().begin(), counter.looping().end());
  });
  return total;
}

}  // namespace

LinkLoads count_routes(const Fabric& fabric, const ForwardingTables& tables) {
  return count_routes(fabric, tables, fabric.hosts_in_every_plane(), 0);
}

LinkLoads count_routes(const Fabric& fabric, const ForwardingTables& tables, std::span<const EndpointId> senders,
                       std::size_t lid_offset, Passages* passages) {
  const NextHops routes(fabric, tables);
  const std::vector<SourceGroup> groups = senders_in_order(fabric, senders);
  std::set<Lid> looping;
  LinkLoads loads = count_in_blocks(routes, groups, lid_offset, looping, passages);
  if (looping.empty()) return loads;
  loads = count_in_blocks(routes, groups, lid_offset, looping, passages);
  for (const Lid lid : looping) {
    const SwitchId target = fabric.endpoint(fabric.owner(lid)).home;
    for (const SourceGroup& group : groups) {
      if (group.home == target || !routes.arrives(group.home, lid)) continue;
      routes.follow(group.home, lid, [&](PortId link) { loads[link] += group.hosts.size(); });
    }
  }
  return loads;
}

PortId busiest_link(const LinkLoads& loads) {
  const auto most = std::ranges::max_element(loads);
  return most == loads.end() || *most == 0 ? PortId() : PortId(static_cast<std::size_t>(most - loads.begin()));
}

}  // namespace tables
}  // namespace ibweave
