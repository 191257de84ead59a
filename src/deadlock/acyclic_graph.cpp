#include "deadlock/acyclic_graph.h"

#include <algorithm>
#include <numeric>

namespace ibweave {
namespace {

void erase_one(std::vector<AcyclicGraph::Node>& nodes, AcyclicGraph::Node node) {
  *std::find(nodes.rbegin(), nodes.rend(), node) = nodes.back();
  nodes.pop_back();
}

}  // namespace

AcyclicGraph::AcyclicGraph(std::size_t nodes)
    : successors_(nodes), predecessors_(nodes), rank_(nodes), visited_(nodes) {
  std::iota(rank_.begin(), rank_.end(), 0U);
}

bool AcyclicGraph::try_add(Node from, Node to) {
  if (rank_[from] >= rank_[to]) {
    ++search_;
    if (from == to || reaches(to, from)) return false;
    collect_ancestors(from, rank_[to]);
    reorder();
  }
  successors_[from].push_back(to);
  predecessors_[to].push_back(from);
  return true;
}

void AcyclicGraph::remove(Node from, Node to) {
  erase_one(successors_[from], to);
  erase_one(predecessors_[to], from);
}

/// If not, `descendants_` holds all that `start` reaches below the goal's rank.
bool AcyclicGraph::reaches(Node start, Node goal) {
  descendants_.assign(1, start);
  visited_[start] = search_;
  for (std::size_t head = 0; head < descendants_.size(); ++head) {
    for (const Node next : successors_[descendants_[head]]) {
      if (next == goal) return true;
      if (rank_[next] > rank_[goal] || visited_[next] == search_) continue;
      visited_[next] = search_;
      descendants_.push_back(next);
    }
  }
  return false;
}

void AcyclicGraph::collect_ancestors(Node start, std::uint32_t above_rank) {
  ancestors_.assign(1, start);
  visited_[start] = search_;
  for (std::size_t head = 0; head < ancestors_.size(); ++head) {
    for (const Node previous : predecessors_[ancestors_[head]]) {
      if (rank_[previous] < above_rank || visited_[previous] == search_) continue;
      visited_[previous] = search_;
      ancestors_.push_back(previous);
    }
  }
}

/// Deals the ranks of both sets out again, ancestors first.
void AcyclicGraph::reorder() {
  freed_ranks_.clear();
  for (std::vector<Node>* nodes : {&ancestors_, &descendants_}) {
    std::ranges::sort(*nodes, {}, [&](Node node) { return rank_[node]; });
    for (const Node node : *nodes) freed_ranks_.push_back(rank_[node]);
  }
  std::ranges::inplace_merge(freed_ranks_, freed_ranks_.begin() + static_cast<std::ptrdiff_t>(ancestors_.size()));
  auto next = freed_ranks_.begin();
  for (const Node node : ancestors_) rank_[node] = *next++;
  for (const Node node : descendants_) rank_[node] = *next++;
}

}  // namespace ibweave
