#include "graph/incremental_order.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "support/assert.h"

namespace ibweave {
inline namespace graph {
namespace {

constexpr std::int64_t kHeightStep = std::int64_t{1} << 32;
/// Leaves room for 2^28 nodes at that step, and keeps differences from overflowing.
constexpr std::int64_t kHeightLimit = std::int64_t{1} << 61;

}  // namespace

IncrementalOrder::IncrementalOrder(std::size_t nodes) : height_(nodes), marks_(nodes) {
  forward_.edges.resize(nodes);
  backward_.edges.resize(nodes);
  backward_.sign = -1;
  space_evenly();
}

IncrementalOrder::IncrementalOrder(std::size_t nodes, EdgeSource edges_of) : IncrementalOrder(nodes) {
  edges_of_ = std::move(edges_of);
  fetched_.resize(nodes);
}

void IncrementalOrder::fetch_edges(Node node) {
  if (fetched_.empty() || fetched_[node]) return;
  fetched_[node] = true;
  edges_of_(node, forward_.edges[node], backward_.edges[node]);
}

bool IncrementalOrder::try_add(Node from, Node to, std::size_t patience) {
  forward_.found.clear();
  backward_.found.clear();
  if (from == to) return false;
  fetch_edges(from);
  fetch_edges(to);
  while (height_[from] >= height_[to]) {
    start(forward_, to, from);
    start(backward_, from, to);
    while (!forward_.ran_out() && !backward_.ran_out()) {
      if (last_search() > patience) return false;
      const bool forward_is_behind = forward_.found.size() <= backward_.found.size();
      if (!(forward_is_behind ? expand(forward_, backward_) : expand(backward_, forward_))) return false;
    }
    if (!move_past_goal(forward_.ran_out() ? forward_ : backward_)) space_evenly();
  }
  forward_.edges[from].push_back(to);
  backward_.edges[to].push_back(from);
  return true;
}

void IncrementalOrder::remove(Node from, Node to) {
  fetch_edges(from);
  fetch_edges(to);
  IBWEAVE_ASSERT(std::ranges::count(forward_.edges[from], to) > 0);
  for (const auto& [nodes, node] : {std::pair(&forward_.edges[from], to), std::pair(&backward_.edges[to], from)}) {
    *std::find(nodes->rbegin(), nodes->rend(), node) = nodes->back();
    nodes->pop_back();
  }
}

void IncrementalOrder::start(Side& side, Node first, Node goal) {
  side.found.assign(1, first);
  side.expanded = 0;
  side.mark = marks_[first] = ++last_mark_;
  side.goal = side.sign * height_[goal];
  side.ceiling = kHeightLimit;
}

/// False if the searches meet.
bool IncrementalOrder::expand(Side& side, const Side& other) {
  fetch_edges(side.found[side.expanded]);
  for (const Node next : side.edges[side.found[side.expanded++]]) {
    if (const Height height = side.sign * height_[next]; height > side.goal) {
      side.ceiling = std::min(side.ceiling, height);
    } else if (marks_[next] != side.mark) {
      if (marks_[next] == other.mark) return false;
      marks_[next] = side.mark;
      side.found.push_back(next);
    }
  }
  return true;
}

/// False if there is no room.
bool IncrementalOrder::move_past_goal(Side& side) {
  const Height step = std::min(kHeightStep, (side.ceiling - side.goal) / static_cast<Height>(side.found.size() + 1));
  if (step == 0) return false;
  std::ranges::sort(side.found, {}, [&](Node node) { return side.sign * height_[node]; });
  Height height = side.goal;
  for (const Node node : side.found) height_[node] = side.sign * (height += step);
  return true;
}

void IncrementalOrder::space_evenly() {
  std::vector<Node> order(height_.size());
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::stable_sort(order, {}, [&](Node node) { return height_[node]; });
  Height height = 0;
  for (const Node node : order) height_[node] = height += kHeightStep;
}

}  // namespace graph
}  // namespace ibweave
