#include "engines/tree/shortest_grower.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace ibweave {

void ShortestGrower::aim_at(Vertex home) {
  IdVector<Vertex, AllowedHops::Hops> hops(graph_.vertices().size());
  IdVector<Vertex, AllowedHops::Hops> committed(graph_.vertices().size());
  std::array<std::uint32_t, 257> first_at{};
  for (const Vertex v : graph_.vertices()) {
    hops[v] = allowed_.hops(v)[allowed_.column(home)];
    committed[v] = allowed_.committed_hops(v)[allowed_.column(home)];
    ++first_at[hops[v] + 1U];
  }
  std::partial_sum(first_at.begin(), first_at.end(), first_at.begin());
  order_.resize(hops.size());
  for (const Vertex v : graph_.vertices()) order_[first_at[hops[v]]++] = v;

  choices_.resize(graph_.channels().size() + 1);
  first_choice_.assign(1, 0);
  std::uint32_t count = 0;
  for (const Vertex v : order_) {
    for (const Channel c : graph_.out(v)) {
      const Vertex to = graph_.to(c);
      choices_[count] = {c, to};
      count += AllowedHops::allows(allowed_.leads_later(c), hops[v], committed[v], hops[to], committed[to]) ? 1U : 0U;
    }
    first_choice_.push_back(count);
  }
}

bool ShortestGrower::grow(Vertex home, const Prices& prices, const IdVector<Vertex, Channel>& pinned, RouteTree& tree) {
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

}  // namespace ibweave
