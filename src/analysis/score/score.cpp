#include "analysis/score/score.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>
#include <utility>

#include "analysis/score/lower_bound.h"
#include "fabric/switch_graph.h"
#include "support/parallel.h"

namespace ibweave::analysis {
namespace {

void add_pairs(PathLengths& lengths, std::size_t hops, std::uint64_t pairs) {
  if (lengths.pairs_by_hops.size() <= hops) lengths.pairs_by_hops.resize(hops + 1);
  lengths.pairs_by_hops[hops] += pairs;
}

/// The hops of a shortest path, by the places of two groups. Switches have LIDs, so no path is as long as kApart.
using GroupDistances = Matrix<std::uint16_t>;
constexpr auto kApart = static_cast<std::uint16_t>(kUnreached);

GroupDistances distances_between(const Fabric& fabric, const std::vector<SourceGroup>& groups) {
  const SwitchGraph graph(fabric);
  GroupDistances distances(groups.size(), groups.size(), Uninitialised{});
  parallel_for(groups.size(), [&](std::size_t i) {
    const Vertex home(groups[i].home.index());
    const IdVector<Vertex, std::uint32_t> hops = hops_from(graph, {&home, 1});
    std::ranges::transform(groups, distances.row(i).begin(), [&](const SourceGroup& other) {
      return static_cast<std::uint16_t>(hops[Vertex(other.home.index())]);
    });
  });
  return distances;
}

/// `hops_from(switch)` gives those of the longest way, or nothing if the packets might not arrive.
template <class HopsFrom>
void measure_routes_to(const Endpoint& target, const std::vector<SourceGroup>& groups, const GroupDistances& distances,
                       PathLengths& lengths, HopsFrom hops_from) {
  if (!target.home.valid()) return;
  const auto own =
      static_cast<std::size_t>(std::ranges::lower_bound(groups, target.home, {}, &SourceGroup::home) - groups.begin());
  const std::span<const std::uint16_t> shortest = distances.row(own);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const std::size_t senders = groups[i].hosts.size() - (i == own ? 1 : 0);
    if (shortest[i] == kApart || senders == 0) continue;
    if (const std::optional<std::size_t> hops = hops_from(groups[i].home)) {
      add_pairs(lengths, *hops, senders);
      lengths.shortest_hops += shortest[i] * senders;
    } else {
      lengths.lost_pairs += senders;
    }
  }
}

PathLengths sum_of(PerThread<PathLengths>& parts) {
  PathLengths total;
  parts.for_each([&](const PathLengths& part) {
    for (std::size_t hops = 0; hops < part.pairs_by_hops.size(); ++hops)
      add_pairs(total, hops, part.pairs_by_hops[hops]);
    total.lost_pairs += part.lost_pairs;
    total.shortest_hops += part.shortest_hops;
  });
  return total;
}

PathLengths measure_paths(const NextHops& routes) {
  const Fabric& fabric = routes.fabric();
  const std::vector<EndpointId> hosts = hosts_by_lid(fabric);
  const std::vector<SourceGroup> groups = group_by_home(fabric, hosts);
  const GroupDistances distances = distances_between(fabric, groups);
  PerThread<PathLengths> parts([] { return PathLengths(); });
  parallel_blocks(hosts.size(), kDestinationsPerBlock, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      const Endpoint& target = fabric.endpoint(hosts[i]);
      measure_routes_to(target, groups, distances, parts.local(), [&](SwitchId from) {
        std::size_t hops = 0;
        return routes.follow(from, target.lid, [&](PortId /*link*/) { ++hops; }) ? std::optional(hops) : std::nullopt;
      });
    }
  });
  PathLengths total = sum_of(parts);
  for (std::size_t hops = 0; hops < total.pairs_by_hops.size(); ++hops)
    total.hops += static_cast<double>(hops * total.pairs_by_hops[hops]);
  return total;
}

/// Without the sum of the hops, which is that of the loads.
PathLengths measure_paths(const SpreadRoutes& routes) {
  const Fabric& fabric = routes.fabric();
  const std::vector<SourceGroup> groups = group_by_home(fabric, fabric.hosts());
  const GroupDistances distances = distances_between(fabric, groups);
  PerThread<PathLengths> parts([] { return PathLengths(); });
  parallel_for(routes.fan_count(), [&](std::size_t index) {
    const Fan& fan = routes.fan(index);
    IdVector<Fan::Stop, std::size_t> longest(fan.stops());
    for (std::size_t fork = fan.forks().size(); fork-- > 0;) {
      std::size_t& hops = longest[fan.forks()[fork].stop];
      fan.for_each_exit(fork, [&](PortId /*link*/, Fan::Stop next) { hops = std::max(hops, longest[next] + 1); });
    }
    for (const Lid lid : routes.lids_of(index)) {
      measure_routes_to(fabric.endpoint(fabric.owner(lid)), groups, distances, parts.local(), [&](SwitchId from) {
        return fan.end(from) == WayEnd::kArrives ? std::optional(longest[Fan::stop_of(from)]) : std::nullopt;
      });
    }
  });
  return sum_of(parts);
}

/// `routes_on(link)` gives a link's.
template <class RoutesOn>
void list_loads(const Fabric& fabric, Score& score, RoutesOn routes_on) {
  const std::uint32_t reference = reference_rate(fabric);
  for (const PortId id : fabric.switch_ports()) {
    if (!fabric.peer_switch(id).valid()) continue;
    const double routes = routes_on(id);
    const double weighted = routes * reference / fabric.megabits_per_second(id);
    score.links.push_back({id, routes, weighted});
    score.max_routes = std::max(score.max_routes, routes);
    score.weighted_max_routes = std::max(score.weighted_max_routes, weighted);
    score.idle_links += routes == 0 ? 1U : 0U;
  }
  std::ranges::stable_sort(score.links, std::greater(), &LinkLoad::weighted_routes);
}

void list_static_loads(const Fabric& fabric, const ForwardingTables& tables, Score& score) {
  const LinkLoads loads = count_routes(fabric, tables);
  list_loads(fabric, score, [&](PortId link) { return static_cast<double>(loads[link]); });
}

/// To a score that has its lengths.
void add_patterns(const Routes& routes, std::span<const EndpointId> order, Score& score) {
  const RailOrder rails(routes.fabric, order);
  score.ebb = random_pairings(routes);
  score.shift = shifts(routes, order);
  score.ring = ring(routes, order);
  score.recursive_doubling = recursive_doubling(routes, order);
  score.rail_shift = rail_shifts(routes, rails);
  score.rail_ring = rail_rings(routes, rails);
  const std::uint64_t arrived = std::reduce(score.lengths.pairs_by_hops.begin(), score.lengths.pairs_by_hops.end());
  if (arrived > 0) score.mean_hops = score.lengths.hops / static_cast<double>(arrived);
}

}  // namespace

Score score_tables(const Fabric& fabric, const ForwardingTables& tables, std::span<const EndpointId> order) {
  const NextHops routes(fabric, tables);
  Score score{.lengths = measure_paths(routes)};
  list_static_loads(fabric, tables, score);
  add_patterns(routes, order, score);
  return score;
}

Score spread_loads(const SpreadRoutes& routes) {
  using Amounts = IdVector<PortId, Amount>;
  const Fabric& fabric = routes.fabric();
  const std::vector<SourceGroup> groups = group_by_home(fabric, fabric.hosts());
  PerThread<Amounts> parts([&] { return Amounts(fabric.switch_ports().size()); });
  parallel_for(routes.fan_count(), [&](std::size_t index) {
    IdVector<Fan::Stop, double> flow(routes.fan(index).stops());
    for (const auto& [home, hosts] : groups)
      flow[Fan::stop_of(home)] = static_cast<double>(hosts.size() * routes.lids_of(index).size());
    Amounts& loads = parts.local();
    routes.fan(index).spread(flow, [&](PortId link, double amount) { loads[link].add(amount); });
  });
  Score score;
  list_loads(fabric, score, [&](PortId link) {
    Amount sum;
    parts.for_each([&](const Amounts& part) { sum.add(part[link]); });
    score.lengths.hops += sum.value();
    return sum.value();
  });
  return score;
}

Score score_spread(const SpreadRoutes& routes, std::span<const EndpointId> order) {
  constexpr double kRounding = 1e-6;  // of the loads, which would make shortest paths look a little longer or shorter
  Score score = spread_loads(routes);
  const double hops = std::exchange(score.lengths, measure_paths(routes)).hops;
  const auto shortest = static_cast<double>(score.lengths.shortest_hops);
  score.lengths.hops = hops - shortest < kRounding * shortest ? shortest : hops;
  add_patterns(routes, order, score);
  return score;
}

Score score_routing(const Fabric& fabric, const Routing& routing, std::span<const EndpointId> order) {
  return routing.adapts(fabric) ? score_spread({fabric, first_lids(fabric, fabric.hosts()), routing}, order)
                                : score_tables(fabric, routing.tables, order);
}

std::vector<LinkLoad> link_loads(const Fabric& fabric, const Routing& routing) {
  Score score;
  if (routing.adapts(fabric)) {
    score = spread_loads({fabric, first_lids(fabric, fabric.hosts()), routing});
  } else {
    list_static_loads(fabric, routing.tables, score);
  }
  std::ranges::sort(score.links, {}, &LinkLoad::link);
  return std::move(score.links);
}

std::vector<std::size_t> load_histogram(const Score& score, std::uint64_t width) {
  IBWEAVE_ASSERT(width > 0);
  const auto bin = [&](double routes) { return (static_cast<std::uint64_t>(std::ceil(routes)) + width - 1) / width; };
  std::vector<std::size_t> bins(bin(score.max_routes) + 1);
  for (const LinkLoad& load : score.links) ++bins[bin(load.routes)];
  return bins;
}

}  // namespace ibweave::analysis
