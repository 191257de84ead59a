#include "tables/destination_tree.h"

#include <algorithm>

#include "support/assert.h"

namespace ibweave {
inline namespace tables {

NextChannels::NextChannels(const SwitchGraph& graph, const NextHops& hops)
    : graph_(graph), hops_(hops), channels_(graph.fabric().switch_ports().size()) {
  for (const Channel c : graph.channels()) channels_[graph.port(c)] = c;
}

void DestinationTree::read(const NextChannels& entries, Lid lid) {
  const Fabric& fabric = graph_->fabric();
  IBWEAVE_ASSERT(fabric.owner(lid).valid());
  home = graph_->vertex_of(fabric.endpoint(fabric.owner(lid)).home);
  IBWEAVE_ASSERT(home.valid());
  for (const Vertex v : graph_->vertices()) next[v] = entries.at(v, lid);
  next[home] = Channel();
  sort();
}

/// topological_order() for one successor at most. That allows it to go without an unpredictable branch, which matters
/// since balancing sorts every tree in every pass.
void DestinationTree::sort() {
  const Vertex nowhere(next.size());  // which never runs out of senders
  senders_.assign(next.size() + 1, 0);
  senders_[nowhere] = 1;
  for (const Vertex v : next.ids()) ++senders_[onward_[v] = next[v].valid() ? graph_->to(next[v]) : nowhere];
  order.resize(next.size() + 1);
  Vertex* end = order.data();
  for (const Vertex v : next.ids()) {
    *end = v;
    end += senders_[v] == 0 ? 1 : 0;
  }
  for (const Vertex* head = order.data(); head != end; ++head) {
    const Vertex onward = *end = onward_[*head];
    end += --senders_[onward] == 0 ? 1 : 0;
  }
  order.resize(static_cast<std::size_t>(end - order.data()));
  std::ranges::reverse(order);
}

bool DestinationTree::is_complete() const {
  IdVector<Vertex, std::uint32_t> hops;
  count_hops(hops);
  return std::ranges::max(hops) != kUnreached;
}

void DestinationTree::count_hops(IdVector<Vertex, std::uint32_t>& hops) const {
  hops.assign(next.size(), kUnreached);
  hops[home] = 0;
  for (const Vertex v : order) {
    if (next[v].valid()) hops[v] = std::min(hops[graph_->to(next[v])], kUnreached - 1) + 1;
  }
}

}  // namespace tables
}  // namespace ibweave
