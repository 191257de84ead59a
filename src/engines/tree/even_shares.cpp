#include "engines/tree/even_shares.h"

#include <algorithm>
#include <vector>

namespace ibweave::engines {

EvenShares::EvenShares(const SwitchGraph& graph, const topology::Levels& levels, const ChannelLoads& loads,
                       Overload overload, double slack) {
  struct Cut {
    double load = 0;
    double capacity = 0;
  };
  std::vector<topology::Parts> pods;
  for (std::size_t level = 0; level < levels.count; ++level)
    pods.push_back(topology::parts_between(graph, levels, 0, level));
  std::vector<IdVector<Vertex, Cut>> cuts(2 * levels.count, IdVector<Vertex, Cut>(graph.vertices().size()));
  const auto cut_of = [&](Channel c) -> Cut& {
    const bool descends = levels.of[graph.to(c)] < levels.of[graph.from(c)];
    const Vertex lower = descends ? graph.to(c) : graph.from(c);
    return cuts[2 * levels.of[lower] + (descends ? 1 : 0)][pods[levels.of[lower]][lower]];
  };
  double total = 1;
  for (const Channel c : graph.channels()) {
    total += static_cast<double>(loads[c]);
    cut_of(c).load += static_cast<double>(loads[c]);
    // The cables of an empty line card are of no use.
    if (loads[c] + loads[graph.reverse(c)] > 0 || !graph.hosts(graph.from(c)).empty() ||
        !graph.hosts(graph.to(c)).empty())
      cut_of(c).capacity += 1 / double{loads.slowness(c)};
  }
  const auto even_share = [&](Channel c) { return cut_of(c).capacity > 0 ? cut_of(c).load / cut_of(c).capacity : 0; };
  double unavoidable = 0;
  for (const Channel c : graph.channels()) unavoidable = std::max(unavoidable, even_share(c));
  for (const Channel c : graph.channels()) {
    const double share = even_share(c);
    const double peak = std::max({unavoidable, static_cast<double>(loads.harmless()), tuning::kLeastOverload * share});
    const double limit = overload == Overload::kAtThePeak ? peak : std::min(peak, tuning::kOverload * share);
    limits_.add(static_cast<Load>(std::max(limit, slack * tuning::kLeastOverload * share) / double{loads.slowness(c)}));
    excess_ += std::max(0.0, static_cast<double>(loads[c] - limits_[c])) / total;
  }
}

}  // namespace ibweave::engines
