#include "engines/search/quality.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "engines/tuning.h"
#include "support/parallel.h"
#include "support/random.h"

namespace ibweave::engines {
namespace {

/// The total bandwidth of one random pairing.
double pair_up(const SwitchGraph& graph, const Balancer& balancer, std::uint64_t seed) {
  const DestinationTrees& trees = balancer.trees();
  std::vector<std::size_t> hosts(trees.size());
  std::iota(hosts.begin(), hosts.end(), 0);
  Random(seed).shuffle(hosts);

  IdVector<Channel, float> sharing(graph.channels().size());
  std::vector<Channel> paths;  // one after the other, each ended by "none"
  for (std::size_t i = 0; i < hosts.size() / 2 * 2; ++i) {
    const std::size_t to = hosts[i ^ 1];
    for (Vertex v = trees.destination(hosts[i]).home; v != trees.destination(to).home; v = graph.to(paths.back())) {
      const Channel c = paths.emplace_back(trees.next(to, v));
      sharing[c] += balancer.loads().slowness(c);
    }
    paths.emplace_back();
  }
  double total = 0;
  float worst = 1;
  for (const Channel c : paths) {
    if (!c.valid()) total += 1 / double{worst};
    worst = c.valid() ? std::max(worst, sharing[c]) : 1;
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
