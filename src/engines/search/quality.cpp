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

/// The total bandwidth of one random pairing.
double pair_up(const SwitchGraph& graph, const Balancer& balancer, std::uint64_t seed) {
  const DestinationTrees& trees = balancer.trees();
  std::vector<std::size_t> hosts(trees.size());
  std::iota(hosts.begin(), hosts.end(), 0);
  Random(seed).shuffle(hosts);

  ConcurrentFlows<Channel> flows(graph.channels().size());
  for (std::size_t i = 0; i < hosts.size() / 2 * 2; ++i) {
    const std::size_t to = hosts[i ^ 1];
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

}  // namespace

Quality measure(const SwitchGraph& graph, const Balancer& balancer) {
  const std::size_t flows = balancer.trees().size() / 2 * 2;
  if (flows == 0) return {1, balancer.loads().busiest()};
  std::vector<double> totals(std::min(tuning::kMostPairings, tuning::kFlowsSampled / flows + 1));
  parallel_for(totals.size(), [&](std::size_t i) { totals[i] = pair_up(graph, balancer, i); });
  return {std::accumulate(totals.begin(), totals.end(), 0.0) / static_cast<double>(flows * totals.size()),
          balancer.loads().busiest()};
}

double advantage(const Quality& a, const Quality& b) {
  const auto relative = [](double x, double y) { return 2 * (x - y) / (x + y); };
  return relative(a.bandwidth, b.bandwidth) - relative(a.busiest, b.busiest) / tuning::kBandwidthWeight;
}

}  // namespace ibweave::engines
