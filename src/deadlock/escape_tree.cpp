#include "deadlock/escape_tree.h"

#include <algorithm>
#include <utility>

#include "graph/disjoint_sets.h"
#include "support/assert.h"

namespace ibweave::deadlock {
namespace {

IdVector<Vertex, Channel> search(const SwitchGraph& graph, Vertex root, const IdVector<Channel, bool>& usable) {
  IdVector<Vertex, Channel> to_parent(graph.vertices().size());
  breadth_first(to_parent.size(), std::span<const Vertex>(&root, 1), [&](Vertex v, auto reach) {
    for (const Channel c : graph.out(v)) {
      if (usable[c] && reach(graph.to(c))) to_parent[graph.to(c)] = graph.reverse(c);
    }
  });
  return to_parent;
}

}  // namespace

EscapeTree::EscapeTree(const SwitchGraph& graph, IdVector<Vertex, Channel> to_parent)
    : graph_(&graph), to_parent_(std::move(to_parent)), contains_(graph.channels().size()) {
  IBWEAVE_ASSERT(std::ranges::count(to_parent_, Channel()) == 1);
  for (const Channel c : to_parent_) {
    if (c.valid()) contains_[c] = contains_[graph.reverse(c)] = true;
  }
}

EscapeTree EscapeTree::from_root(const SwitchGraph& graph, Vertex root) {
  return EscapeTree(graph, search(graph, root, IdVector<Channel, bool>(graph.channels().size(), true)));
}

EscapeTree EscapeTree::greedy(const SwitchGraph& graph, std::span<const Channel> channels) {
  DisjointSets<Vertex> parts(graph.vertices().size());
  IdVector<Channel, bool> taken(graph.channels().size());
  for (const Channel c : channels) {
    if (parts.unite(graph.from(c), graph.to(c))) taken[c] = taken[graph.reverse(c)] = true;
  }
  return EscapeTree(graph, search(graph, Vertex(0), taken));
}

IdVector<Vertex, Channel> EscapeTree::toward(Vertex destination) const {
  IdVector<Vertex, Channel> next = to_parent_;
  next[destination] = Channel();
  for (Channel up = to_parent_[destination]; up.valid(); up = to_parent_[graph_->to(up)]) {
    next[graph_->to(up)] = graph_->reverse(up);
  }
  return next;
}

std::vector<PortId> EscapeTree::cables() const {
  std::vector<PortId> ends;
  for (const Channel c : to_parent_) {
    if (c.valid()) ends.push_back(graph_->port(c));
  }
  return ends;
}

std::vector<Vertex> EscapeTree::preorder() const {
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

}  // namespace ibweave::deadlock
