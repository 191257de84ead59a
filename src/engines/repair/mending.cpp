#include "engines/repair/mending.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "engines/auto/avoidance.h"
#include "engines/repair/lasting_lanes.h"
#include "support/text.h"
#include "tables/changes.h"

namespace ibweave::engines {
namespace {

/// The old order, with empty places for hosts that are gone, and new hosts switch by switch at the end.
std::vector<EndpointId> host_order_after(const Fabric& fabric, std::vector<EndpointId> order) {
  IdVector<EndpointId, bool> placed(fabric.endpoints().size());
  for (EndpointId& host : order) {
    if (host.valid() && (!fabric.endpoint(host).is_host() || placed[host])) host = EndpointId();
    if (host.valid()) placed[host] = true;
  }
  const auto old = static_cast<std::ptrdiff_t>(order.size());
  std::ranges::copy_if(fabric.hosts(), std::back_inserter(order), [&](EndpointId host) { return !placed[host]; });
  std::ranges::sort(order.begin() + old, order.end(), {}, [&](EndpointId host) {
    return std::tuple(fabric.endpoint(host).home, fabric.endpoint(host).home_port, host);
  });
  return order;
}

}  // namespace

Mending::Mending(const Fabric& fabric, const Routing& previous, const AutoOptions& steering,
                 const RepairOptions& options, const Control& control)
    : fabric_(fabric),
      steering_(steering),
      options_(options),
      solution_{{ForwardingTables(fabric, Uninitialised{})}, notes_on_unavoidable(fabric, steering.avoid)},
      old_{previous, NextHops(fabric, previous.tables), options.survey},
      hops_(fabric, solution_.routing.tables) {
  complete_lanes(fabric, previous, solution_.routing);
  for (const std::vector<SwitchId>& switches : fabric.islands().switches) {
    islands_.emplace_back(graph_avoiding(fabric, switches, steering.avoid, solution_.notes), old_, hops_,
                          solution_.routing, control);
  }
}

std::string Mending::why_unusable() const {
  if (!islands_.empty() && islands_.front().lacks_routes()) return "the old tables have no route between its switches";
  if (lanes() <= options_.lane_limit.value_or(kSlCount)) return {};
  return fmt::format("the old tables use {}, more than are allowed", counted(lanes(), "lane"));
}

std::size_t Mending::lanes() const {
  std::size_t most = 1;
  for (const IslandRepair& island : islands_) most = std::max(most, island.lanes());
  return most;
}

std::uint64_t Mending::growth() const {
  std::uint64_t entries = 0;
  const IdVector<PortId, bool> is_avoided = cable_ends_of(fabric_, steering_.avoid);
  for (const IslandRepair& island : islands_) entries += island.growth(is_avoided);
  return entries;
}

std::uint64_t Mending::dead_ends() const {
  std::uint64_t entries = 0;
  for (const IslandRepair& island : islands_) entries += island.inspection().dead_ends;
  return entries;
}

std::uint64_t Mending::changed() const {
  return count_changed_entries(fabric_, old_.routing.tables, solution_.routing.tables);
}

/// The first note is always there.
Notes Mending::notes_on(std::uint64_t forced) const {
  std::size_t damaged = 0;
  std::size_t returned = 0;
  for (const IslandRepair& island : islands_) {
    damaged += island.inspection().damaged.size();
    returned += options_.renewal == Renewal::kNone ? 0 : island.inspection().returned.size() / 2;
  }
  Notes notes{{damaged == 0 ? "The old tables still reach every LID."
                            : fmt::format("Repaired the old tables, in which routes to {} had to change.",
                                          counted(damaged, "LID")),
               true}};
  if (std::ranges::any_of(islands_, [](const IslandRepair& island) { return island.inspection().is_unsafe; })) {
    notes.push_back({"The old tables had a loop, counting traffic between switches, so some working routes moved."});
  } else if (std::ranges::any_of(islands_, &IslandRepair::made_room)) {
    notes.push_back({"Some working routes moved, since they left no safe way for others or for multicast."});
  }
  if (returned > 0) notes.push_back({fmt::format("Offered routes to {} that had none.", counted(returned, "cable"))});
  if (options_.max_changes && forced > *options_.max_changes) {
    notes.push_back(
        {fmt::format("Safety and reachability took {} changes, which is over the budget.", with_commas(forced))});
  }
  std::ranges::copy(solution_.notes, std::back_inserter(notes));
  if (!steering_.jobs.empty() || !steering_.io_hosts.empty() || !steering_.compute_hosts.empty() ||
      !steering_.roots.empty()) {
    notes.push_back({"Jobs, host classes and roots steer only fresh routes, not a repair."});
  }
  if (!steering_.traffic.empty() || !steering_.ranks.empty())
    notes.push_back({"Traffic and the order of ranks steer only fresh routes, not a repair."});
  return notes;
}

void Mending::rebalance() {
  for (IslandRepair& island : islands_) {
    std::optional<std::uint64_t> budget = options_.max_changes;
    if (budget) *budget -= std::min(*budget, changed());
    island.rebalance(budget);
  }
}

std::vector<PortId> Mending::escape_forest() const {
  std::vector<PortId> forest;
  for (const IslandRepair& island : islands_) {
    const std::optional tree = island.escape_tree();
    if (!tree) return {};
    forest.insert(forest.end(), tree->begin(), tree->end());
  }
  return forest;
}

void Mending::leave_room_for(const ForwardingTables& other, Room room) {
  const NextHops hops(fabric_, other);
  for (IslandRepair& island : islands_) island.leave_room_for(hops, room);
}

std::optional<Solution> Mending::run() {
  if (!std::ranges::all_of(islands_, [&](IslandRepair& island) { return island.mend(options_); })) return {};
  const std::uint64_t forced = options_.max_changes ? changed() : 0;
  if (options_.renewal != Renewal::kNone) rebalance();
  solution_.routing.host_order = host_order_after(fabric_, old_.routing.host_order);
  solution_.routing.escape_tree = escape_forest();
  solution_.notes = notes_on(forced);
  return std::move(solution_);
}

}  // namespace ibweave::engines
