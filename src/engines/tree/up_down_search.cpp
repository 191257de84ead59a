#include "engines/tree/up_down_search.h"

#include <algorithm>
#include <bit>
#include <iterator>

namespace ibweave::engines {
namespace {

class UpDownSearch final : public TreeSearch {
 public:
  UpDownSearch(const SwitchGraph& graph, const topology::Levels& levels, const SwitchOrder& order,
               const AllowedHops& allowed)
      : graph_(graph),
        levels_(levels),
        switch_order_(order.vertices),
        allowed_(allowed),
        hops_(graph.vertices().size()),
        down_only_(graph.vertices().size()),
        cost_(graph.vertices().size()) {}

  bool grow(const Prices& prices, const IdVector<Vertex, Channel>& pinned, DestinationTree& tree) override {
    const Vertex home = tree.home;
    if (order_.empty() || order_.front() != home) aim_at(home);
    tree.order = order_;
    tree.next[home] = Channel();
    cost_[home] = 0;
    // Positive floats sort like their bits, so one integer minimum finds the cost and the channel, without a branch.
    const auto offer = [&](const Choice& choice) {
      return std::uint64_t{std::bit_cast<std::uint32_t>(prices[choice.channel] + cost_[choice.to])} << 32 |
             choice.channel.index();
    };
    for (std::size_t place = 1; place < order_.size(); ++place) {
      const Vertex v = order_[place];
      std::uint64_t best = UINT64_MAX;
      if (pinned[v].valid()) {
        best = offer({pinned[v], graph_.to(pinned[v])});
      } else {
        for (std::uint32_t i = first_choice_[place]; i < first_choice_[place + 1]; ++i)
          best = std::min(best, offer(choices_[i]));
      }
      cost_[v] = std::bit_cast<float>(static_cast<std::uint32_t>(best >> 32));
      tree.next[v] = Channel(best & UINT32_MAX);
    }
    return true;
  }

 private:
  struct Choice {
    Channel channel;
    Vertex to;
  };

  void aim_at(Vertex home) {
    for (const Vertex v : graph_.vertices()) {
      hops_[v] = allowed_.hops(v)[allowed_.column(home)];
      down_only_[v] = allowed_.down_only_hops(v)[allowed_.column(home)];
    }
    // Down-only switches lead only to later ones, and the others to those or to earlier ones.
    const auto is_down_only = [&](Vertex v) { return down_only_[v] != AllowedHops::kFar; };
    order_.clear();
    std::copy_if(switch_order_.rbegin(), switch_order_.rend(), std::back_inserter(order_), is_down_only);
    std::ranges::remove_copy_if(switch_order_, std::back_inserter(order_), is_down_only);

    choices_.resize(graph_.channels().size() + 1);
    first_choice_.assign(1, 0);
    for (const Vertex v : order_) first_choice_.push_back(list_choices(v, first_choice_.back(), levels_.of[home]));
  }

  /// Writes the choices of `v` from place `first` on, and returns where they end.
  std::uint32_t list_choices(Vertex v, std::uint32_t first, std::size_t home_level) {
    const auto is_shortest = [&](Channel c) {
      const Vertex to = graph_.to(c);
      return AllowedHops::allows(allowed_.leads_down(c), hops_[v], down_only_[v], hops_[to], down_only_[to]);
    };
    std::uint32_t count = first;
    for (const Channel c : graph_.out(v)) {
      choices_[count] = {c, graph_.to(c)};
      count += is_shortest(c) ? 1U : 0U;
    }
    const std::size_t level = levels_.of[v];
    const bool climbs = count > first && levels_.of[choices_[first].to] > level;
    // A way that is two hops longer must still turn at or below the top.
    const bool has_headroom = hops_[v] + level + home_level + 2 <= 2 * (levels_.count - 1);
    if (!climbs || !has_headroom) return count;
    for (const Channel c : graph_.out(v)) {
      const Vertex to = graph_.to(c);
      const bool is_allowed =
          allowed_.leads_down(c) ? down_only_[to] != AllowedHops::kFar : down_only_[v] == AllowedHops::kFar;
      if (levels_.of[to] > level && is_allowed && !is_shortest(c)) choices_[count++] = {c, to};
    }
    return count;
  }

  const SwitchGraph& graph_;
  const topology::Levels& levels_;
  const std::vector<Vertex>& switch_order_;
  const AllowedHops& allowed_;
  IdVector<Vertex, AllowedHops::Hops> hops_;  // these two to the present destination
  IdVector<Vertex, AllowedHops::Hops> down_only_;
  std::vector<Vertex> order_;
  std::vector<std::uint32_t> first_choice_;  // by place in the order
  std::vector<Choice> choices_;
  IdVector<Vertex, float> cost_;
};

}  // namespace

SearchFactory up_down_searches(const SwitchGraph& graph, const topology::Levels& levels, const SwitchOrder& order,
                               const AllowedHops& allowed) {
  return [&] { return std::make_unique<UpDownSearch>(graph, levels, order, allowed); };
}

}  // namespace ibweave::engines
