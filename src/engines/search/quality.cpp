#include "engines/search/quality.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "engines/tuning.h"
#include "support/parallel.h"
#include "support/random.h"
#include "tables/link_sharing.h"

namespace ibweave::engines {
namespace {

/// The routes to some hosts, which are known by their numbers.
struct BalancedRoutes {
  [[nodiscard]] Vertex home(std::size_t host) const { return trees.destination(host).home; }
  [[nodiscard]] Channel next(std::size_t host, Vertex v) const { return trees.next(host, v); }

  const DestinationTrees& trees;
  const ChannelLoads& loads;
};

struct RoutesInTables {
  [[nodiscard]] Vertex home(std::size_t host) const { return hosts[host].home; }
  [[nodiscard]] Channel next(std::size_t host, Vertex v) const { return entries.at(v, hosts[host].lid); }

  const NextChannels& entries;
  const ChannelLoads& loads;
  std::vector<Destination> hosts;
};

/// The total bandwidth while each of `hosts` sends to the one at `partner(place)`.
double run_together(const SwitchGraph& graph, const auto& routes, std::span<const std::size_t> hosts, auto partner) {
  ConcurrentFlows<Channel> flows(graph.channels().size());
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    const std::size_t to = hosts[partner(i)];
    flows.add([&](auto visit) {
      for (Vertex v = routes.home(hosts[i]); v != routes.home(to); v = graph.to(routes.next(to, v)))
        visit(routes.next(to, v));
      return true;
    });
  }
  double total = 0;
  for (std::size_t i = 0; i < flows.size(); ++i)
    total += flows.congestion(i, [&](Channel c) { return double{routes.loads.slowness(c)}; }).weighted_share(1);
  return total;
}

/// The mean for a flow, given `step(i)`, the total of so many `flows`.
double mean_of(std::size_t steps, std::size_t flows, auto step) {
  std::vector<double> totals(steps);
  parallel_for(steps, [&](std::size_t i) { totals[i] = step(i); });
  return std::accumulate(totals.begin(), totals.end(), 0.0) / static_cast<double>(flows * steps);
}

std::vector<std::size_t> numbers_below(std::size_t count) {
  std::vector<std::size_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

Quality in_random_pairs(const SwitchGraph& graph, const auto& routes, std::size_t host_count) {
  const std::size_t flows = host_count / 2 * 2;
  if (flows == 0) return {1, routes.loads.busiest()};
  const auto pair_up = [&](std::size_t seed) {
    std::vector<std::size_t> hosts = numbers_below(host_count);
    Random(seed).shuffle(hosts);
    return run_together(graph, routes, std::span(hosts).first(flows), [](std::size_t i) { return i ^ 1; });
  };
  return {mean_of(std::min(tuning::kMostPairings, tuning::kFlowsSampled / flows + 1), flows, pair_up),
          routes.loads.busiest()};
}

double in_shifts(const SwitchGraph& graph, const auto& routes, std::span<const std::size_t> hosts) {
  if (hosts.size() < 2) return 1;
  std::vector<std::size_t> gaps = numbers_below(hosts.size() - 1);
  Random(1).shuffle(gaps);
  return mean_of(std::min(gaps.size(), tuning::kFlowsSampled / hosts.size() + 1), hosts.size(), [&](std::size_t k) {
    return run_together(graph, routes, hosts, [&](std::size_t i) { return (i + gaps[k] + 1) % hosts.size(); });
  });
}

}  // namespace

Quality measure(const SwitchGraph& graph, const Balancer& balancer) {
  return in_random_pairs(graph, BalancedRoutes{balancer.trees(), balancer.loads()}, balancer.trees().size());
}

double shift_bandwidth(const SwitchGraph& graph, const Balancer& balancer, std::span<const EndpointId> ranks) {
  std::vector<std::size_t> hosts;
  for (const EndpointId host : ranks) {
    const Lid lid = graph.fabric().endpoint(host).lid;
    if (balancer.trees().leads_to(lid)) hosts.push_back(balancer.trees().index_of(lid));
  }
  return in_shifts(graph, BalancedRoutes{balancer.trees(), balancer.loads()}, hosts);
}

Quality measure(const SwitchGraph& graph, const ForwardingTables& tables, std::span<const EndpointId> ranks) {
  const Fabric& fabric = graph.fabric();
  std::vector<EndpointId> hosts;
  for (const Vertex v : graph.vertices()) std::ranges::copy(graph.hosts(v), std::back_inserter(hosts));
  const NextHops hops(fabric, tables);
  const NextChannels entries(graph, hops);
  const ChannelLoads loads = count_channel_loads(graph, hosts, 0, tables);
  const auto routes_to = [&](std::span<const EndpointId> some) {
    RoutesInTables routes{entries, loads};
    for (const EndpointId id : some) {
      const Vertex home = graph.vertex_of(fabric.endpoint(id).home);
      if (home.valid()) routes.hosts.push_back({fabric.endpoint(id).lid, home});
    }
    return routes;
  };
  Quality quality = in_random_pairs(graph, routes_to(hosts), hosts.size());
  if (const RoutesInTables ranked = routes_to(ranks); !ranks.empty())
    quality.shifts = in_shifts(graph, ranked, numbers_below(ranked.hosts.size()));
  return quality;
}

double advantage(const Quality& a, const Quality& b) {
  const auto relative = [](double x, double y) { return 2 * (x - y) / (x + y); };
  const double shifts = a.shifts && b.shifts ? relative(*a.shifts, *b.shifts) : 0;
  return relative(a.bandwidth, b.bandwidth) + shifts / tuning::kBandwidthOverShifts -
         relative(a.busiest, b.busiest) / tuning::kBandwidthWeight;
}

}  // namespace ibweave::engines
