#include "engines/tree/switch_order.h"

#include <algorithm>
#include <deque>
#include <functional>

namespace ibweave {
namespace {

/// `base` and the switches that it reaches by climbing, level by level.
std::vector<Vertex> cone_above(const SwitchGraph& graph, const Levels& levels, Vertex base) {
  std::vector<Vertex> cone{base};
  IdVector<Vertex, bool> seen(graph.vertices().size());
  for (std::size_t head = 0; head < cone.size(); ++head) {
    for (const Channel c : graph.out(cone[head])) {
      if (levels.of[graph.to(c)] <= levels.of[cone[head]] || seen[graph.to(c)]) continue;
      if (levels.is_on_the_side[graph.to(c)]) continue;
      seen[graph.to(c)] = true;
      cone.push_back(graph.to(c));
    }
  }
  return cone;
}

/// The most complete cone among those of the best-cabled leaves.
std::vector<Vertex> best_cone(const SwitchGraph& graph, const Levels& levels) {
  constexpr std::size_t kLeavesTried = 32;
  std::vector<Vertex> leaves = graph.vertices().to_vector();
  std::erase_if(leaves, [&](Vertex v) { return levels.of[v] != 0; });
  std::ranges::stable_sort(leaves, std::greater(), [&](Vertex v) { return graph.out(v).size(); });
  leaves.resize(std::min(leaves.size(), kLeavesTried));
  std::vector<Vertex> best;
  for (const Vertex leaf : leaves) {
    std::vector<Vertex> cone = cone_above(graph, levels, leaf);
    if (cone.size() > best.size()) best = std::move(cone);
  }
  return best;
}

/// No route may climb from one switch of the cone and come down to another. A leaf under one director has several ways
/// to each top switch, so its cone would close the backplane. The cone of a line card reaches the same top, and does
/// not.
std::vector<Vertex> narrowed(const SwitchGraph& graph, const Levels& levels, const std::vector<Vertex>& cone) {
  const auto tops = [&](const std::vector<Vertex>& some) {
    return std::ranges::count_if(some, [&](Vertex v) { return levels.is_root(v); });
  };
  std::vector<Vertex> best;
  std::ptrdiff_t ways_to_the_top = 0;
  for (const Vertex card : cone) {
    if (levels.of[card] != 1) continue;
    std::vector<Vertex> above = cone_above(graph, levels, card);
    ways_to_the_top += tops(above);
    if (tops(above) > tops(best)) best = std::move(above);
  }
  return ways_to_the_top > tops(cone) && 4 * tops(best) >= 3 * tops(cone) ? best : cone;
}

}  // namespace

/// After the cone, the highest switch that has a placed neighbour always comes next. A switch that the cone missed
/// through damage thus follows just one of the switches below it, and so still serves every path across it. A side
/// switch comes last, so that it may use all its cables.
SwitchOrder order_switches(const SwitchGraph& graph, const Levels& levels) {
  constexpr std::size_t kUnplaced = SIZE_MAX;
  std::vector<Vertex> order;
  IdVector<Vertex, std::size_t> place(graph.vertices().size(), kUnplaced);
  IdVector<Vertex, Channel> to_parent(graph.vertices().size());
  std::vector<std::deque<Vertex>> ready(levels.count + 1);  // side switches, then each level
  const auto append = [&](Vertex v) {
    place[v] = order.size();
    order.push_back(v);
    for (const Channel c : graph.out(v)) {
      const Vertex next = graph.to(c);
      if (place[next] != kUnplaced || to_parent[next].valid()) continue;
      to_parent[next] = graph.reverse(c);
      ready[levels.is_on_the_side[next] ? 0 : levels.of[next] + 1].push_back(next);
    }
  };
  for (const Vertex v : narrowed(graph, levels, best_cone(graph, levels))) append(v);
  while (order.size() < graph.vertices().size()) {
    std::deque<Vertex>& highest =
        *std::find_if(ready.rbegin(), ready.rend(), [](const auto& queue) { return !queue.empty(); });
    const Vertex v = highest.front();
    highest.pop_front();
    if (place[v] == kUnplaced) append(v);
  }
  return {std::move(order), std::move(place), SpanningTree(graph, std::move(to_parent))};
}

}  // namespace ibweave
