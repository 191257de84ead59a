#include "analysis/diff.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "graph/breadth_first.h"
#include "support/parallel.h"

namespace ibweave::analysis {
namespace {

void append(FlowTally& total, const FlowTally& part) {
  total.count += part.count;
  for (const EndpointPair& pair : part.examples) {
    if (total.examples.size() < FlowTally::kExamples) total.examples.push_back(pair);
  }
}

class Comparison {
 public:
  Comparison(const Fabric& fabric, const Routing& before, const Routing& after)
      : fabric_(fabric),
        before_(before),
        after_(after),
        old_routes_(fabric, before.tables),
        new_routes_(fabric, after.tables),
        groups_(group_by_home(fabric, fabric.hosts())),
        changes_(find_changes(fabric, before.tables, after.tables)) {}

  [[nodiscard]] TableChanges compare_tables(SwitchId id) const {
    TableChanges changes;
    const bool is_whole = !before_.tables.is_partial(id) && !after_.tables.is_partial(id);
    if (is_whole && !std::ranges::binary_search(changes_.switches, id)) return changes;
    std::size_t last_block = SIZE_MAX;
    for (const Lid lid : IdRange<Lid>(0, fabric_.top_lid().index() + 1)) {
      if (!fabric_.owner(lid).valid()) continue;
      if (is_unknown(id, lid)) ++changes.unknown_entries;
      if (!differs(id, lid)) continue;
      ++changes.entries;
      if (fabric_.endpoint(fabric_.owner(lid)).is_host()) ++changes.host_entries;
      if (std::exchange(last_block, lid.index() / kLftBlockEntries) != lid.index() / kLftBlockEntries) ++changes.blocks;
    }
    return changes;
  }

  [[nodiscard]] std::uint64_t compare_sl2vl(SwitchId id) const {
    if (!before_.sl2vl.has_rows(id) && !after_.sl2vl.has_rows(id)) return 0;
    std::uint64_t rows = 0;
    const IdRange<PortNumber> numbers(0, fabric_.ports(id).size());
    for (const PortNumber in : numbers) {
      for (const PortNumber out : numbers) {
        const std::optional old_map = before_.sl2vl.map(id, in, out);
        const std::optional new_map = after_.sl2vl.map(id, in, out);
        if (old_map && new_map && old_map != new_map) ++rows;
      }
    }
    return rows;
  }

  void compare_routes_to(EndpointId host, RoutingDiff& diff) const {
    const IdRange<Lid> lids = fabric_.endpoint(host).lids();
    if (!any_lid(lids, [&](Lid lid) { return std::ranges::binary_search(changes_.lids, lid); })) return;
    for (const SourceGroup& group : groups_) {
      if (!any_lid(lids, [&](Lid lid) { return moves(group.home, lid); })) continue;
      const bool failed = any_lid(lids, [&](Lid lid) { return fails(old_routes_, group.home, lid); });
      const bool fails_now = any_lid(lids, [&](Lid lid) { return fails(new_routes_, group.home, lid); });
      count_move(group, host, failed, fails_now, diff);
    }
  }

  [[nodiscard]] std::uint64_t compare_sls_to(EndpointId host) const {
    if (before_.path_sls.all_zero() && after_.path_sls.all_zero()) return 0;
    return static_cast<std::uint64_t>(std::ranges::count_if(fabric_.hosts(), [&](EndpointId source) {
      const NodeId node = fabric_.endpoint(source).node;
      return source != host && any_lid(fabric_.endpoint(host).lids(), [&](Lid lid) {
               return before_.path_sls.sl(node, lid) != after_.path_sls.sl(node, lid);
             });
    }));
  }

  void count_changed_choices(SwitchId id, RoutingDiff& diff) const {
    for (const Lid lid : lids_in_use(fabric_)) {
      const PortSet old_ports = before_.choices(id, lid);
      const PortSet new_ports = after_.choices(id, lid);
      if (old_ports == new_ports || (old_ports.size() < 2 && new_ports.size() < 2) || is_unknown(id, lid)) continue;
      if (diff.choice_entries++ == 0) diff.choices.push_back({id, lid, old_ports, new_ports});
    }
  }

  void compare_ways_to(EndpointId host, const SpreadRoutes& old_ways, const SpreadRoutes& new_ways,
                       RoutingDiff& diff) const {
    const IdRange<Lid> lids = fabric_.endpoint(host).lids();
    std::vector<bool> moved(groups_.size());
    for (const Lid lid : lids) {
      const IdVector<SwitchId, bool> meets_change = reach_changed_choices(lid);
      for (std::size_t i = 0; i < groups_.size(); ++i) moved[i] = moved[i] || meets_change[groups_[i].home];
    }
    for (std::size_t i = 0; i < groups_.size(); ++i) {
      const auto fails_in = [&](const SpreadRoutes& ways) {
        return any_lid(lids, [&](Lid lid) { return ways.fan_to(lid).end(groups_[i].home) == WayEnd::kLost; });
      };
      if (moved[i]) count_move(groups_[i], host, fails_in(old_ways), fails_in(new_ways), diff);
    }
  }

 private:
  /// The switches from which some old choice leads to one whose choices differ.
  [[nodiscard]] IdVector<SwitchId, bool> reach_changed_choices(Lid lid) const {
    IdVector<SwitchId, PortSet> old_ports;
    std::vector<SwitchId> changed;
    for (const SwitchId id : fabric_.switches()) {
      old_ports.add(before_.choices(id, lid));
      if (old_ports[id] != after_.choices(id, lid) && !is_unknown(id, lid)) changed.push_back(id);
    }
    IdVector<SwitchId, bool> reached(old_ports.size());
    breadth_first<SwitchId>(reached.size(), changed, [&](SwitchId at, auto reach) {
      reached[at] = true;
      for (const PortId link : fabric_.ports(at)) {
        const SwitchId from = old_routes_.next(link);
        if (from.valid() && old_ports[from].contains(fabric_.port(fabric_.port(link).peer).number)) reach(from);
      }
    });
    return reached;
  }

  void count_move(const SourceGroup& group, EndpointId host, bool failed, bool fails_now, RoutingDiff& diff) const {
    const auto tally = [&](FlowTally& pairs) {
      pairs.count += group.hosts.size() - (group.home == fabric_.endpoint(host).home ? 1 : 0);
      if (pairs.examples.size() >= FlowTally::kExamples) return;
      const auto other = std::ranges::find_if(group.hosts, [&](EndpointId id) { return id != host; });
      if (other != group.hosts.end()) pairs.examples.push_back({*other, host});
    };
    tally(diff.moved);
    if (failed != fails_now) tally(fails_now ? diff.broken : diff.mended);
  }

  template <class Test>
  static bool any_lid(IdRange<Lid> lids, Test test) {
    for (const Lid lid : lids) {
      if (test(lid)) return true;
    }
    return false;
  }

  /// Known not to arrive.
  static bool fails(const NextHops& routes, SwitchId from, Lid lid) {
    return !routes.arrives(from, lid) && !routes.ends_unknown(from, lid);
  }

  [[nodiscard]] bool is_unknown(SwitchId id, Lid lid) const {
    return before_.tables.is_unknown(id, lid) || after_.tables.is_unknown(id, lid);
  }
  /// By entries and not by next hops: one that names a port which is not there must be written all the same.
  [[nodiscard]] bool differs(SwitchId id, Lid lid) const {
    return before_.tables.port(id, lid) != after_.tables.port(id, lid) && !is_unknown(id, lid);
  }
  [[nodiscard]] bool moves(SwitchId from, Lid lid) const {
    bool moved = differs(from, lid);
    if (!moved) old_routes_.follow(from, lid, [&](PortId link) { moved |= differs(old_routes_.next(link), lid); });
    return moved;
  }

  const Fabric& fabric_;
  const Routing& before_;
  const Routing& after_;
  NextHops old_routes_;
  NextHops new_routes_;
  std::vector<SourceGroup> groups_;
  ChangedEntries changes_;
};

void compare_choices(const Fabric& fabric, const Comparison& comparison, RoutingDiff& diff) {
  std::vector<RoutingDiff> parts(fabric.switches().size());
  parallel_for(parts.size(), [&](std::size_t i) { comparison.count_changed_choices(SwitchId(i), parts[i]); });
  for (const RoutingDiff& part : parts) {
    diff.choice_entries += part.choice_entries;
    diff.choices.insert(diff.choices.end(), part.choices.begin(), part.choices.end());
  }
}

std::vector<Lid> lids_of_hosts(const Fabric& fabric) {
  std::vector<Lid> lids = lids_in_use(fabric);
  std::erase_if(lids, [&](Lid lid) { return !fabric.endpoint(fabric.owner(lid)).is_host(); });
  return lids;
}

}  // namespace

RoutingDiff diff_routings(const Fabric& fabric, const Routing& before, const Routing& after) {
  const Comparison comparison(fabric, before, after);
  RoutingDiff diff;
  std::vector<TableChanges> by_switch(fabric.switches().size());
  parallel_for(by_switch.size(), [&](std::size_t i) { by_switch[i] = comparison.compare_tables(SwitchId(i)); });
  for (const SwitchId id : fabric.switches()) {
    const TableChanges& changes = by_switch[id.index()];
    diff.total.entries += changes.entries;
    diff.total.host_entries += changes.host_entries;
    diff.total.blocks += changes.blocks;
    diff.total.unknown_entries += changes.unknown_entries;
    diff.sl2vl_rows += comparison.compare_sl2vl(id);
    if (changes.entries > 0) diff.switches.push_back({id, changes});
  }
  std::ranges::stable_sort(diff.switches, std::greater(), [](const ChangedSwitch& s) { return s.changes.entries; });

  std::optional<SpreadRoutes> old_ways;
  std::optional<SpreadRoutes> new_ways;
  if (before.adapts(fabric) || after.adapts(fabric)) {
    compare_choices(fabric, comparison, diff);
    const std::vector<Lid> lids = lids_of_hosts(fabric);
    old_ways.emplace(fabric, lids, before);
    new_ways.emplace(fabric, lids, after);
  }
  const std::vector<EndpointId> hosts = hosts_by_lid(fabric);
  std::vector<RoutingDiff> parts(hosts.size() / kDestinationsPerBlock + 1);
  parallel_blocks(hosts.size(), kDestinationsPerBlock, [&](std::size_t first, std::size_t last) {
    RoutingDiff& part = parts[first / kDestinationsPerBlock];
    for (std::size_t i = first; i < last; ++i) {
      if (old_ways && new_ways) {
        comparison.compare_ways_to(hosts[i], *old_ways, *new_ways, part);
      } else {
        comparison.compare_routes_to(hosts[i], part);
      }
      part.pairs_with_other_sl += comparison.compare_sls_to(hosts[i]);
    }
  });
  for (const RoutingDiff& part : parts) {
    append(diff.moved, part.moved);
    append(diff.broken, part.broken);
    append(diff.mended, part.mended);
    diff.pairs_with_other_sl += part.pairs_with_other_sl;
  }
  return diff;
}

}  // namespace ibweave::analysis
