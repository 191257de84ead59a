#include "engines/tree/allowed_hops.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <set>
#include <utility>

#include "support/assert.h"
#include "support/parallel.h"
#include "support/vectors.h"

namespace ibweave::engines {
namespace {

using Hops = AllowedHops::Hops;
constexpr Hops kFar = AllowedHops::kFar;
constexpr std::size_t kWidth = AllowedHops::kStrip;
using Strip = std::array<Hops, kWidth>;  // fixed size, so that the compiler keeps it in vector registers

/// Each switch's neighbours on one side. The leaves of a pod, or the top switches of a plane, share one list.
class Neighbours {
 public:
  /// Each list must be sorted.
  explicit Neighbours(IdVector<Vertex, std::vector<Vertex>> lists) : lists_(std::move(lists)) {
    const auto by_list = [&](Vertex a, Vertex b) { return lists_[a] < lists_[b]; };
    std::set<Vertex, decltype(by_list)> distinct(by_list);
    for (const Vertex v : lists_.ids()) model_.add(*distinct.insert(v).first);
  }

  [[nodiscard]] const std::vector<Vertex>& operator[](Vertex v) const { return lists_[v]; }
  /// The first switch with the same list.
  [[nodiscard]] Vertex model(Vertex v) const { return model_[v]; }

 private:
  IdVector<Vertex, std::vector<Vertex>> lists_;
  IdVector<Vertex, Vertex> model_;
};

/// One more than the least of the neighbours' values.
[[gnu::always_inline]] inline Strip beyond_nearest(const IdVector<Vertex, Strip>& values,
                                                   const std::vector<Vertex>& neighbours) {
  Strip least;
  least.fill(kFar - 1);
  for (const Vertex v : neighbours) {
    const Strip theirs = values[v];
    for (std::size_t i = 0; i < kWidth; ++i) least[i] = theirs[i] < least[i] ? theirs[i] : least[i];
  }
  for (Hops& hops : least) ++hops;
  return least;
}

/// beyond_nearest(), once for each list in a pass. The neighbours' values must be final when it is asked.
class Offers {
 public:
  Offers(const Neighbours& neighbours, std::size_t switches)
      : neighbours_(neighbours), offers_(switches), found_in_(switches) {}

  void start_pass() { ++pass_; }
  [[gnu::always_inline]] const Strip& to(Vertex v, const IdVector<Vertex, Strip>& values) {
    const Vertex model = neighbours_.model(v);
    if (std::exchange(found_in_[model], pass_) != pass_) offers_[model] = beyond_nearest(values, neighbours_[v]);
    return offers_[model];
  }

 private:
  const Neighbours& neighbours_;
  IdVector<Vertex, Strip> offers_;
  IdVector<Vertex, std::uint32_t> found_in_;
  std::uint32_t pass_ = 0;
};

}  // namespace

/// The passes for one strip of destinations.
class AllowedHops::Block {
 public:
  Block(const SwitchOrder& order, const Neighbours& up, const Neighbours& down)
      : order_(order.vertices),
        spare_(order.spare_uplinks),
        up_(up),
        down_(down),
        from_up_(up, order_.size()),
        from_down_(down, order_.size()),
        onward_(order_.size()),
        prefers_down_(order_.size()),
        down_only_(order_.size()),
        hops_(order_.size()) {}

  /// False if a route is too long.
  bool compute(std::span<const Vertex> destinations, std::size_t first_column, AllowedHops& result) {
    destinations_ = destinations;
    Strip all;
    all.fill(0);
    prefers_down_.fill(all);
    count_hops_down(onward_);
    find_preferences();
    count_hops_down(down_only_);
    if (send_first_switch_down()) count_hops_down(down_only_);
    find_hops();
    if (!spare_.empty()) open_spare_uplinks();
    return hand_over(first_column, result);
  }

 private:
  IBWEAVE_WIDE_VECTORS bool hand_over(std::size_t first_column, AllowedHops& result) const {
    Strip farthest{};
    for (const Vertex v : hops_.ids()) {
      const Strip hops = hops_[v];
      std::memcpy(&result.hops_.row(v.index())[first_column], hops.data(), kWidth);
      std::memcpy(&result.down_only_.row(v.index())[first_column], down_only_[v].data(), kWidth);
      for (std::size_t i = 0; i < kWidth; ++i) farthest[i] = hops[i] > farthest[i] ? hops[i] : farthest[i];
    }
    return std::ranges::max(std::span(farthest).first(destinations_.size())) < kFar;
  }

  /// Hops along routes that only go down, and only through switches that prefer to.
  IBWEAVE_WIDE_VECTORS void count_hops_down(IdVector<Vertex, Strip>& hops) {
    from_down_.start_pass();
    Strip far;
    far.fill(kFar);
    hops.fill(far);
    for (std::size_t i = 0; i < destinations_.size(); ++i) {
      hops[destinations_[i]][i] = 0;
      if (destinations_[i] != order_[0]) continue;
      for (const Vertex v : spare_) hops[v][i] = 1;
    }
    for (auto v = order_.rbegin(); v != order_.rend(); ++v) {
      const Strip offer = from_down_.to(*v, hops);
      const Strip prefers = prefers_down_[*v];
      Strip own = hops[*v];
      for (std::size_t i = 0; i < kWidth; ++i) own[i] = std::min<Hops>(own[i], offer[i] | prefers[i]);
      hops[*v] = own;
    }
  }

  /// A switch prefers to go down (0, else kFar) if that is strictly its shortest way, so it gives up no path for it.
  IBWEAVE_WIDE_VECTORS void find_preferences() {
    from_up_.start_pass();
    for (const Vertex v : order_) {
      Strip back = from_up_.to(v, hops_);
      const Strip onward = onward_[v];
      // A route through the first switch bars its spare uplinks, so it is the last choice.
      const bool shuns_first =
          !spare_.empty() && !up_[v].empty() && up_[v].front() == up_[v].back() && up_[v].front() == order_[0];
      Strip prefers;
      for (std::size_t i = 0; i < kWidth; ++i) {
        prefers[i] = onward[i] < back[i] || (shuns_first && onward[i] != kFar && back[i] > 1) ? 0 : kFar;
        back[i] = prefers[i] == 0 ? onward[i] : back[i];
      }
      prefers_down_[v] = prefers;
      hops_[v] = back;
    }
  }

  /// Every switch can fall back on the first, which has no choice but to go down. Where switches that prefer to give it
  /// no way, those on a shortest one are made to. True if any were.
  bool send_first_switch_down() {
    bool forced = false;
    for (std::size_t i = 0; i < destinations_.size(); ++i) {
      if (down_only_[order_[0]][i] != kFar || onward_[order_[0]][i] == kFar) continue;
      forced = true;
      for (Vertex v = order_[0]; v != destinations_[i];) {
        prefers_down_[v][i] = 0;
        v = *std::ranges::min_element(down_[v], {}, [&](Vertex next) { return onward_[next][i]; });
      }
    }
    return forced;
  }

  IBWEAVE_WIDE_VECTORS void find_hops() {
    from_up_.start_pass();
    from_down_.start_pass();
    for (const Vertex v : order_) {
      Strip hops = from_up_.to(v, hops_);
      const Strip onward = from_down_.to(v, down_only_);
      const Strip down_only = down_only_[v];
      for (std::size_t i = 0; i < kWidth; ++i)
        hops[i] = std::min<Hops>(down_only[i], std::min(hops[i], onward[i]) | (down_only[i] == kFar ? 0 : kFar));
      hops_[v] = hops;
    }
  }

  /// The first switch may send up its spare uplinks where none sends to it. Elsewhere its value must merely not let
  /// those count as a way down through it.
  void open_spare_uplinks() {
    const Vertex first = order_[0];
    const Strip over_spare = beyond_nearest(hops_, spare_);
    for (std::size_t i = 0; i < destinations_.size(); ++i) {
      if (destinations_[i] == first) continue;
      const bool is_passed = std::ranges::any_of(down_[first], [&](Vertex v) { return down_only_[v][i] == kFar; });
      down_only_[first][i] = is_passed ? kFar - 1 : kFar;
      if (!is_passed) hops_[first][i] = std::min(hops_[first][i], over_spare[i]);
    }
  }

  const std::vector<Vertex>& order_;
  const std::vector<Vertex>& spare_;
  const Neighbours& up_;
  const Neighbours& down_;
  Offers from_up_;
  Offers from_down_;
  std::span<const Vertex> destinations_;
  IdVector<Vertex, Strip> onward_;
  IdVector<Vertex, Strip> prefers_down_;
  IdVector<Vertex, Strip> down_only_;
  IdVector<Vertex, Strip> hops_;
};

AllowedHops::AllowedHops(const SwitchGraph& graph, const SwitchOrder& order, std::span<const Vertex> destinations)
    : graph_(graph),
      column_(destinations.size()),
      hops_(destinations.size(), (destinations.size() + kStrip - 1) / kStrip * kStrip, Uninitialised{}),
      down_only_(hops_.rows(), hops_.columns(), Uninitialised{}) {
  IBWEAVE_ASSERT(destinations.size() == graph.vertices().size());
  for (std::size_t i = 0; i < destinations.size(); ++i) column_[destinations[i]] = i;
  IdVector<Vertex, std::vector<Vertex>> earlier(destinations.size());
  IdVector<Vertex, std::vector<Vertex>> later(destinations.size());
  for (const Vertex v : graph.vertices()) {
    earlier[v].reserve(graph.out(v).size());
    later[v].reserve(graph.out(v).size());
  }
  const auto joins_spare = [&](Vertex first, Vertex above) {
    return first == order.vertices.front() && std::ranges::count(order.spare_uplinks, above) > 0;
  };
  for (const Vertex v : graph.vertices()) {
    for (const Channel c : graph.out(v)) {
      const bool is_spare = joins_spare(v, graph.to(c)) || joins_spare(graph.to(c), v);
      leads_down_.add((order.place[graph.to(c)] > order.place[v]) != is_spare ? 1 : 0);
      if (!is_spare) (leads_down(c) ? earlier : later)[graph.to(c)].push_back(v);
    }
  }
  const Neighbours up(std::move(earlier));
  const Neighbours down(std::move(later));
  PerThread<Block> blocks([&] { return Block(order, up, down); });
  std::atomic<bool> complete = true;
  parallel_blocks(destinations.size(), kWidth, [&](std::size_t first, std::size_t last) {
    if (!blocks.local().compute(destinations.subspan(first, last - first), first, *this)) complete = false;
  });
  complete_ = complete;
}

}  // namespace ibweave::engines
