#include "engines/tree/allowed_hops.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "support/parallel.h"
#include "support/vectors.h"

namespace ibweave::engines {
namespace {

using Hops = AllowedHops::Hops;
constexpr Hops kFar = AllowedHops::kFar;
constexpr std::size_t kWidth = 64;
using Strip = std::array<Hops, kWidth>;  // fixed size, so that the compiler keeps it in vector registers
using Neighbours = IdVector<Vertex, std::vector<Vertex>>;

/// One more than the least of the neighbours' values.
[[gnu::always_inline]] inline Strip beyond_nearest(const IdVector<Vertex, Strip>& values,
                                                   const std::vector<Vertex>& neighbours) {
  Strip least;
  least.fill(kFar - 1);
  for (const Vertex v : neighbours) {
    for (std::size_t i = 0; i < kWidth; ++i) least[i] = std::min(least[i], values[v][i]);
  }
  for (Hops& hops : least) ++hops;
  return least;
}

}  // namespace

/// The sweeps for one strip of destinations.
class AllowedHops::Block {
 public:
  Block(const SwitchOrder& order, const Neighbours& earlier, const Neighbours& later)
      : order_(order.vertices),
        earlier_(earlier),
        later_(later),
        onward_(order_.size()),
        keen_(order_.size()),
        committed_(order_.size()),
        hops_(order_.size()) {}

  /// False if a route is too long.
  bool compute(std::span<const Vertex> destinations, std::size_t first_column, AllowedHops& result) {
    destinations_ = destinations;
    Strip all;
    all.fill(0);
    keen_.fill(all);
    sweep_back(onward_);
    find_keen();
    sweep_back(committed_);
    if (commit_first_switch()) sweep_back(committed_);
    find_hops();
    Strip farthest{};
    for (const Vertex v : order_) {
      const auto width = static_cast<std::ptrdiff_t>(destinations.size());
      std::copy_n(hops_[v].begin(), width, result.hops_.row(v.index()).subspan(first_column).begin());
      std::copy_n(committed_[v].begin(), width, result.committed_.row(v.index()).subspan(first_column).begin());
      for (std::size_t i = 0; i < kWidth; ++i) farthest[i] = std::max(farthest[i], hops_[v][i]);
    }
    return std::ranges::max(std::span(farthest).first(destinations.size())) < kFar;
  }

 private:
  /// Hops along routes that only go to later switches, and only through keen ones.
  IBWEAVE_WIDE_VECTORS void sweep_back(IdVector<Vertex, Strip>& hops) const {
    Strip far;
    far.fill(kFar);
    hops.fill(far);
    for (std::size_t i = 0; i < destinations_.size(); ++i) hops[destinations_[i]][i] = 0;
    for (auto v = order_.rbegin(); v != order_.rend(); ++v) {
      const Strip offer = beyond_nearest(hops, later_[*v]);
      const Strip keen = keen_[*v];
      Strip own = hops[*v];
      for (std::size_t i = 0; i < kWidth; ++i) own[i] = std::min<Hops>(own[i], offer[i] | keen[i]);
      hops[*v] = own;
    }
  }

  /// A switch is keen to commit (0, else kFar) if that is strictly its shortest way, so it gives up no path for it.
  IBWEAVE_WIDE_VECTORS void find_keen() {
    for (const Vertex v : order_) {
      Strip back = beyond_nearest(hops_, earlier_[v]);
      const Strip onward = onward_[v];
      Strip keen;
      for (std::size_t i = 0; i < kWidth; ++i) {
        keen[i] = onward[i] < back[i] ? 0 : kFar;
        back[i] = std::min(onward[i], back[i]);
      }
      keen_[v] = keen;
      hops_[v] = back;
    }
  }

  /// Every switch can fall back on the first, which has no choice but to commit. Where keen switches give it no way,
  /// those on a shortest one are made to. True if any were.
  bool commit_first_switch() {
    bool forced = false;
    for (std::size_t i = 0; i < destinations_.size(); ++i) {
      if (committed_[order_[0]][i] != kFar || onward_[order_[0]][i] == kFar) continue;
      forced = true;
      for (Vertex v = order_[0]; v != destinations_[i];) {
        keen_[v][i] = 0;
        v = *std::ranges::min_element(later_[v], {}, [&](Vertex next) { return onward_[next][i]; });
      }
    }
    return forced;
  }

  IBWEAVE_WIDE_VECTORS void find_hops() {
    for (const Vertex v : order_) {
      Strip hops = beyond_nearest(hops_, earlier_[v]);
      const Strip onward = beyond_nearest(committed_, later_[v]);
      const Strip committed = committed_[v];
      for (std::size_t i = 0; i < kWidth; ++i)
        hops[i] = committed[i] != kFar ? committed[i] : std::min(hops[i], onward[i]);
      hops_[v] = hops;
    }
  }

  const std::vector<Vertex>& order_;
  const Neighbours& earlier_;
  const Neighbours& later_;
  std::span<const Vertex> destinations_;
  IdVector<Vertex, Strip> onward_;
  IdVector<Vertex, Strip> keen_;
  IdVector<Vertex, Strip> committed_;
  IdVector<Vertex, Strip> hops_;
};

AllowedHops::AllowedHops(const SwitchGraph& graph, const SwitchOrder& order, std::span<const Vertex> destinations)
    : graph_(graph),
      column_(destinations.size()),
      hops_(destinations.size(), destinations.size(), Uninitialised{}),
      committed_(destinations.size(), destinations.size(), Uninitialised{}) {
  for (std::size_t i = 0; i < destinations.size(); ++i) column_[destinations[i]] = i;
  Neighbours earlier(destinations.size());
  Neighbours later(destinations.size());
  for (const Vertex v : graph.vertices()) {
    for (const Channel c : graph.out(v)) {
      leads_later_.add(order.place[graph.to(c)] > order.place[v] ? 1 : 0);
      (leads_later(c) ? later : earlier)[v].push_back(graph.to(c));
    }
  }
  PerThread<Block> blocks([&] { return Block(order, earlier, later); });
  std::atomic<bool> complete = true;
  parallel_blocks(destinations.size(), kWidth, [&](std::size_t first, std::size_t last) {
    if (!blocks.local().compute(destinations.subspan(first, last - first), first, *this)) complete = false;
  });
  complete_ = complete;
}

}  // namespace ibweave::engines
