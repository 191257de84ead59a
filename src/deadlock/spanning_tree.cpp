#include "deadlock/spanning_tree.h"

#include <queue>
#include <utility>

namespace ibweave {

SpanningTree::SpanningTree(const SwitchGraph& graph, IdVector<Vertex, Channel> to_parent)
    : graph_(&graph), to_parent_(std::move(to_parent)), contains_(graph.channels().size()) {
  for (const Channel c : to_parent_) {
    if (c.valid()) contains_[c] = contains_[graph.reverse(c)] = true;
  }
}

SpanningTree SpanningTree::shortest(const SwitchGraph& graph, Vertex root,
                                    const std::function<std::uint32_t(Channel)>& length,
                                    const std::function<std::size_t(Channel)>& preference) {
  using Entry = std::pair<std::uint64_t, Vertex>;
  IdVector<Vertex, Channel> to_parent(graph.vertices().size());
  IdVector<Vertex, std::uint64_t> distance(graph.vertices().size(), UINT64_MAX);
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open;
  open.emplace(distance[root] = 0, root);
  while (!open.empty()) {
    const auto [reached, v] = open.top();
    open.pop();
    if (reached > distance[v]) continue;
    for (const Channel out : graph.out(v)) {
      const Channel in = graph.reverse(out);
      const Vertex child = graph.to(out);
      const std::uint64_t offer = reached + length(in);
      if (offer < distance[child]) {
        open.emplace(distance[child] = offer, child);
        to_parent[child] = in;
      } else if (offer == distance[child] && preference(in) < preference(to_parent[child])) {
        to_parent[child] = in;
      }
    }
  }
  return SpanningTree(graph, std::move(to_parent));
}

IdVector<Vertex, Channel> SpanningTree::toward(Vertex destination) const {
  IdVector<Vertex, Channel> next = to_parent_;
  next[destination] = Channel();
  for (Channel up = to_parent_[destination]; up.valid(); up = to_parent_[graph_->to(up)]) {
    next[graph_->to(up)] = graph_->reverse(up);
  }
  return next;
}

std::vector<PortId> SpanningTree::cables() const {
  std::vector<PortId> ends;
  for (const Channel c : to_parent_) {
    if (c.valid()) ends.push_back(graph_->port(c));
  }
  return ends;
}

std::vector<Vertex> SpanningTree::preorder() const {
  std::vector<Vertex> order;
  std::vector<Vertex> open;
  for (const Vertex v : graph_->vertices()) {
    if (!to_parent_[v].valid()) open.push_back(v);
  }
  while (!open.empty()) {
    const Vertex v = order.emplace_back(open.back());
    open.pop_back();
    for (const Channel c : graph_->out(v)) {
      if (contains_[c] && c != to_parent_[v]) open.push_back(graph_->to(c));
    }
  }
  return order;
}

}  // namespace ibweave
