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

/// The total bandwidth while each of `hosts`, which are numbers of trees, sends to the one at `partner(place)`.
double run_together(const SwitchGraph& graph, const Balancer& balancer, std::span<const std::size_t> hosts,
                    auto partner) {
  const DestinationTrees& trees = balancer.trees();
  ConcurrentFlows<Channel> flows(graph.channels().size());
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    const std::size_t to = hosts[partner(i)];
    flows.add([&](auto visit) {
      for (Vertex v = trees.destination(hosts[i]).home; v != trees.destination(to).home;
           v = graph.to(trees.next(to, v)))
        visit(trees.next(to, v));
      return true;
    });
  }
  double total = 0;
  for (std::size_t i = 0; i < flows.size(); ++i) {
    total += flows.congestion(i, [&](Channel c) { return double{balancer.loads().slowness(c)}; }).weighted_share(1);
  }
  return total;
}

/// The mean for a flow, given `step(i)`, the total of so many `flows`.
double mean_of(std::size_t steps, std::size_t flows, auto step) {
  std::vector<double> totals(steps);
  parallel_for(steps, [&](std::size_t i) { totals[i] = step(i); });
  return std::accumulate(totals.begin(), totals.end(), 0.0) / static_cast<double>(flows * steps);
}

}  // namespace

Quality measure(const SwitchGraph& graph, const Balancer& balancer) {
  const std::size_t flows = balancer.trees().size() / 2 * 2;
  if (flows == 0) return {1, balancer.loads().busiest()};
  const auto pair_up = [&](std::size_t seed) {
    std::vector<std::size_t> hosts(balancer.trees().size());
    std::iota(hosts.begin(), hosts.end(), 0);
    Random(seed).shuffle(hosts);
    return run_together(graph, balancer, std::span(hosts).first(flows), [](std::size_t i) { return i ^ 1; });
  };
  return {mean_of(std::min(tuning::kMostPairings, tuning::kFlowsSampled / flows + 1), flows, pair_up),
          balancer.loads().busiest()};
}

double shift_bandwidth(const SwitchGraph& graph, const Balancer& balancer, std::span<const EndpointId> ranks) {
  std::vector<std::size_t> hosts;
  for (const EndpointId host : ranks) {
    const Lid lid = graph.fabric().endpoint(host).lid;
    if (balancer.trees().leads_to(lid)) hosts.push_back(balancer.trees().index_of(lid));
  }
  if (hosts.size() < 2) return 1;
  std::vector<std::size_t> distances(hosts.size() - 1);
  std::iota(distances.begin(), distances.end(), 1);
  Random(1).shuffle(distances);
  return mean_of(
      std::min(distances.size(), tuning::kFlowsSampled / hosts.size() + 1), hosts.size(), [&](std::size_t k) {
        return run_together(graph, balancer, hosts, [&](std::size_t i) { return (i + distances[k]) % hosts.size(); });
      });
}

double advantage(const Quality& a, const Quality& b) {
  const auto relative = [](double x, double y) { return 2 * (x - y) / (x + y); };
  const double in_shifts = a.shifts && b.shifts ? relative(*a.shifts, *b.shifts) : 0;
  return relative(a.bandwidth, b.bandwidth) + in_shifts / tuning::kBandwidthOverShifts -
         relative(a.busiest, b.busiest) / tuning::kBandwidthWeight;
}

}  // namespace ibweave::engines
