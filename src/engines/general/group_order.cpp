#include "engines/general/group_order.h"

#include "support/random.h"

namespace ibweave::engines {

deadlock::BufferOrder group_order(const SwitchGraph& graph, const topology::Parts& groups,
                                  const deadlock::EscapeTree& tree, std::size_t lanes) {
  using Rank = deadlock::BufferOrder::Rank;
  enum class Band : std::uint8_t { kFirstHop, kTreeUp, kGlobal, kTreeDown, kLocal };
  const auto rank_in = [](Band band, Rank place) { return Rank{static_cast<std::uint8_t>(band)} << 40 | place; };
  const Vertex root = tree.preorder().front();
  const IdVector<Vertex, std::uint32_t> depth = hops_from(graph, {&root, 1});
  IdVector<Vertex, std::size_t> tree_cables(graph.vertices().size());
  for (const Channel c : graph.channels()) tree_cables[graph.from(c)] += tree.contains(c) ? 1U : 0U;

  IdVector<deadlock::Buffer, Rank> ranks;
  for (const Channel c : graph.channels()) {
    const Vertex from = graph.from(c);
    const Vertex to = graph.to(c);
    const bool is_local = groups[from] == groups[to];
    const bool climbs = depth[to] < depth[from];
    Rank rank = rank_in(is_local ? Band::kLocal : Band::kGlobal, Random(c.index()).next() >> 32);
    if (tree.contains(c) && !(is_local && tree_cables[climbs ? from : to] == 1))
      rank = climbs ? rank_in(Band::kTreeUp, UINT32_MAX - depth[from]) : rank_in(Band::kTreeDown, depth[to]);
    for (std::size_t lane = 0; lane < lanes; ++lane) ranks.add(lane == 0 ? rank_in(Band::kFirstHop, 0) : rank);
  }
  return deadlock::BufferOrder(std::move(ranks));
}

}  // namespace ibweave::engines
