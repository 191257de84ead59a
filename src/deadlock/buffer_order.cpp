#include "deadlock/buffer_order.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "graph/adjacency_array.h"
#include "graph/incremental_order.h"
#include "support/parallel.h"

namespace ibweave::deadlock {
namespace {

using Rank = BufferOrder::Rank;
constexpr Rank kSpacing = Rank{1} << 32;
constexpr Rank kMiddle = Rank{1} << 63;

/// A buffer that another has a dependency with.
struct Neighbour {
  Buffer other;
  std::int64_t gain = 0;  ///< from being later than `other`, rather than earlier
};

/// The ranks between which a buffer gains most, given its neighbours' ranks in rising order.
std::pair<Rank, Rank> best_gap(std::span<const std::pair<Rank, std::int64_t>> neighbours, Rank end, Random& random) {
  std::pair<Rank, Rank> best{0, neighbours.front().first};
  std::int64_t most = 0;
  std::int64_t gain = 0;
  std::size_t ties = 1;
  for (std::size_t i = 0; i < neighbours.size(); ++i) {
    gain += neighbours[i].second;
    const Rank next = i + 1 < neighbours.size() ? neighbours[i + 1].first : end;
    if (gain < most || next == neighbours[i].first) continue;
    ties = gain > most ? 1 : ties + 1;
    most = gain;
    if (ties == 1 || random.below(ties) == 0) best = {neighbours[i].first, next};
  }
  return best;
}

}  // namespace

void BufferOrder::rebuild(std::vector<WeightedDependency> dependencies, std::size_t patience) {
  std::ranges::stable_sort(dependencies, std::greater(), &WeightedDependency::weight);
  spread_ranks();
  const auto node = [&](Buffer b) { return static_cast<IncrementalOrder::Node>(ranks_[b] / kSpacing - 1); };
  IncrementalOrder graph(ranks_.size());
  for (const auto& [from, to, weight] : dependencies) {
    throw_if_stopped();
    graph.try_add(node(from), node(to), weight >= WeightedDependency::kEssential ? SIZE_MAX : patience);
  }
  for (const Buffer b : ranks_.ids()) ranks_[b] = static_cast<Rank>(graph.height(node(b))) + kMiddle;
}

/// A buffer goes to a random place in its best gap, which lets the order drift across plateaus.
void BufferOrder::improve(std::span<const WeightedDependency> dependencies, std::size_t passes) {
  const AdjacencyArray<Buffer, Neighbour> neighbours(ranks_.size(), [&](auto add) {
    for (const WeightedDependency& d : dependencies) {
      add(d.from, {d.to, -d.weight});
      add(d.to, {d.from, d.weight});
    }
  });
  const Rank end = (ranks_.size() + 1) * kSpacing;
  std::vector<std::pair<Rank, std::int64_t>> around;
  for (std::size_t pass = 0; pass < passes; ++pass) {
    spread_ranks();
    for (const Buffer b : ranks_.ids()) {
      throw_if_stopped();
      around.clear();
      for (const auto& [other, gain] : neighbours[b]) around.emplace_back(ranks_[other], gain);
      if (around.empty()) continue;
      std::ranges::sort(around, {}, &std::pair<Rank, std::int64_t>::first);
      const auto [low, high] = best_gap(around, end, random_);
      if (high - low >= 2) ranks_[b] = low + 1 + random_.below(high - low - 1);
    }
  }
}

void BufferOrder::spread_ranks() {
  std::vector<std::pair<Rank, Buffer>> order;
  for (const Buffer b : ranks_.ids()) order.emplace_back(ranks_[b], b);
  std::ranges::sort(order);
  for (std::size_t i = 0; i < order.size(); ++i) ranks_[order[i].second] = (i + 1) * kSpacing;
}

}  // namespace ibweave::deadlock
