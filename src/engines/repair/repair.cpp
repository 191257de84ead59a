#include "engines/repair/repair.h"

#include <algorithm>
#include <deque>
#include <string>

#include <fmt/core.h>

#include "engines/auto/avoidance.h"
#include "engines/repair/island_repair.h"
#include "support/text.h"
#include "tables/changes.h"

namespace ibweave::engines {
namespace {

using Islands = std::deque<IslandRepair>;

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

/// Empty if they can be.
std::string why_unusable(const Islands& islands, const RepairOptions& options) {
  if (!islands.empty() && islands.front().lacks_routes()) {
    return "the old tables have no route between its switches";
  }
  for (const IslandRepair& island : islands) {
    if (island.lanes() <= options.lane_limit.value_or(kSlCount)) continue;
    return fmt::format("the old tables use {}, more than are allowed", counted(island.lanes(), "lane"));
  }
  return {};
}

/// The first note is always there.
Notes notes_on(const Islands& islands, const RepairOptions& options, std::uint64_t forced) {
  std::size_t damaged = 0;
  std::size_t returned = 0;
  for (const IslandRepair& island : islands) {
    damaged += island.inspection().damaged.size();
    returned += island.inspection().returned.size() / 2;
  }
  Notes notes;
  notes.push_back({damaged == 0 ? "The old tables still reach every LID."
                                : fmt::format("Repaired the old tables, in which routes to {} were broken or missing.",
                                              counted(damaged, "LID"))});
  if (std::ranges::any_of(islands, [](const IslandRepair& island) { return island.inspection().is_unsafe; })) {
    notes.push_back({"The old tables had a loop, counting traffic between switches, so some working routes moved."});
  } else if (std::ranges::any_of(islands, &IslandRepair::made_room)) {
    notes.push_back({"Some working routes moved, since they left no safe way for others or for multicast."});
  }
  if (returned > 0) notes.push_back({fmt::format("Offered routes to {} that had none.", counted(returned, "cable"))});
  if (options.max_changes && forced > *options.max_changes) {
    notes.push_back(
        {fmt::format("Safety and reachability took {} changes, which is over the budget.", with_commas(forced))});
  }
  return notes;
}

void rebalance(const Fabric& fabric, const Routing& previous, const Routing& routing, const RepairOptions& options,
               Islands& islands) {
  for (IslandRepair& island : islands) {
    std::optional<std::uint64_t> budget = options.max_changes;
    if (budget) *budget -= std::min(*budget, count_changed_entries(fabric, previous.tables, routing.tables));
    island.rebalance(budget);
  }
}

std::vector<PortId> escape_forest(const Islands& islands) {
  std::vector<PortId> forest;
  for (const IslandRepair& island : islands) {
    const std::optional tree = island.escape_tree();
    if (!tree) return {};
    forest.insert(forest.end(), tree->begin(), tree->end());
  }
  return forest;
}

}  // namespace

Solution repair(const Fabric& fabric, const Routing& previous, const AutoOptions& steering,
                const RepairOptions& options, const Control& control) {
  const auto afresh = [&](std::string_view reason, std::size_t lanes) {
    AutoOptions fresh = steering;
    fresh.lanes = std::min(std::max(fresh.lanes, lanes), options.lane_limit.value_or(kMaxDataLanes));
    Solution solution = route_auto(fabric, fresh, control);
    solution.notes.insert(solution.notes.begin(), {fmt::format("Routed the fabric afresh, since {}.", reason)});
    return solution;
  };

  Solution solution{{ForwardingTables(fabric, Uninitialised{})}, notes_on_unavoidable(fabric, steering.avoid)};
  Routing& routing = solution.routing;
  complete_lanes(fabric, previous, routing);
  const OldRouting old{previous, NextHops(fabric, previous.tables), count_routes(fabric, previous.tables)};
  const NextHops hops(fabric, routing.tables);
  Islands islands;
  for (const std::vector<SwitchId>& switches : fabric.islands().switches) {
    islands.emplace_back(graph_avoiding(fabric, switches, steering.avoid, solution.notes), old, hops, routing, control);
  }
  if (const std::string reason = why_unusable(islands, options); !reason.empty()) return afresh(reason, 1);
  for (IslandRepair& island : islands) {
    if (island.mend(options)) continue;
    return afresh(
        "no safe routes were found that let every pair keep its SL. Connections that are open must be made again",
        island.lanes());
  }
  const std::uint64_t forced = options.max_changes ? count_changed_entries(fabric, previous.tables, routing.tables) : 0;
  rebalance(fabric, previous, routing, options, islands);

  routing.host_order = host_order_after(fabric, previous.host_order);
  routing.escape_tree = escape_forest(islands);
  const Notes notes = notes_on(islands, options, forced);
  solution.notes.insert(solution.notes.begin(), notes.begin(), notes.end());
  solution.notes.front().is_routine = true;
  if (!steering.jobs.empty() || !steering.io_hosts.empty() || !steering.compute_hosts.empty() ||
      !steering.roots.empty()) {
    solution.notes.push_back({"Jobs, host classes and roots steer only fresh routes, not a repair."});
  }
  if (!steering.traffic.empty() || !steering.ranks.empty())
    solution.notes.push_back({"Traffic and the order of ranks steer only fresh routes, not a repair."});
  return solution;
}

}  // namespace ibweave::engines
