#include "tables/counted_tables.h"

#include <algorithm>
#include <utility>

#include "tables/changes.h"

namespace ibweave {
inline namespace tables {
namespace {

/// The entries for hosts' first LIDs that change or name a lost cable, by rising LID.
TableDelta entries_that_matter(const NextHops& before, const NextHops& after) {
  const Fabric& fabric = before.fabric();
  TableDelta entries = differences(fabric, before.tables(), after.tables());
  for (const PortId link : fabric.switch_ports()) {
    if (before.next(link) == after.next(link)) continue;
    for (const Lid lid : before.lids_by(link)) entries.push_back({fabric.switch_at(link), lid, PortNumber()});
  }
  std::erase_if(entries, [&](const EntryChange& entry) {
    const EndpointId id = fabric.owner(entry.lid);
    return !id.valid() || !fabric.endpoint(id).is_host() || fabric.endpoint(id).lid != entry.lid;
  });
  std::ranges::sort(entries, {}, &EntryChange::lid);
  return entries;
}

/// Moves the loads of routes from their way in one set of tables to that in another.
class LoadMover {
 public:
  LoadMover(const NextHops& before, const NextHops& after, LinkLoads& loads)
      : before_(before), after_(after), loads_(loads), moved_for_(before.fabric().switches().size()) {}

  /// Those that pass a switch, unless they have been moved. LIDs must come in order. False if one runs in a loop.
  bool move_routes_through(SwitchId start, Lid lid) {
    const Fabric& fabric = before_.fabric();
    for (open_.assign(1, start); !open_.empty();) {
      const SwitchId at = open_.back();
      open_.pop_back();
      if (std::exchange(moved_for_[at], lid) == lid) continue;
      std::uint64_t hosts = 0;
      for (const PortId link : fabric.ports(at)) {
        const PortId back = fabric.port(link).peer;
        if (const SwitchId from = before_.next(link); from.valid()) {
          if (before_.exit(from, lid) == back) open_.push_back(from);
        } else if (back.valid() && fabric.port(back).endpoint != fabric.owner(lid)) {
          hosts += fabric.endpoint(fabric.port(back).endpoint).is_host() ? 1U : 0U;
        }
      }
      if (hosts > 0 && !move(at, lid, hosts)) return false;
    }
    return true;
  }

 private:
  bool move(SwitchId from, Lid lid, std::uint64_t routes) {
    return walk(before_, from, lid, [&](PortId link) { loads_[link] -= routes; }) &&
           walk(after_, from, lid, [&](PortId link) { loads_[link] += routes; });
  }

  /// False for a loop.
  static bool walk(const NextHops& hops, SwitchId from, Lid lid, auto visit) {
    SwitchId last = from;
    hops.follow(from, lid, [&](PortId link) {
      visit(link);
      last = hops.next(link);
    });
    const PortId onward = hops.exit(last, lid);
    return !onward.valid() || !hops.next(onward).valid();
  }

  const NextHops& before_;
  const NextHops& after_;
  LinkLoads& loads_;
  IdVector<SwitchId, Lid> moved_for_;
  std::vector<SwitchId> open_;
};

}  // namespace

CountedTables::CountedTables(const Fabric& fabric, const ForwardingTables& tables)
    : hops_(fabric, tables), loads_(count_routes(fabric, tables)) {}

LinkLoads CountedTables::loads_of(const NextHops& others) const {
  constexpr std::size_t kCostOfAnEntry = 100;  // in entries that a count from the start passes over
  const Fabric& fabric = others.fabric();
  const TableDelta entries = entries_that_matter(hops_, others);
  LinkLoads loads = loads_;
  LoadMover mover(hops_, others, loads);
  const bool is_done =
      entries.size() * kCostOfAnEntry <= fabric.switches().size() * fabric.hosts().size() &&
      std::ranges::all_of(entries, [&](const EntryChange& e) { return mover.move_routes_through(e.at, e.lid); });
  return is_done ? loads : count_routes(fabric, others.tables());
}

}  // namespace tables
}  // namespace ibweave
