#include "engines/tree/switch_order.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <tuple>
#include <utility>

#include "engines/tuning.h"

namespace ibweave::engines {
namespace {

/// A switch and those that it reaches by climbing, level by level.
struct Cone {
  std::vector<Vertex> switches;
  std::size_t tops = 0;
  /// Second ways up to a switch. No route may climb by one and come down by another, so each closes some paths.
  std::size_t second_ways = 0;
};

Cone cone_above(const SwitchGraph& graph, const topology::Levels& levels, std::span<const Vertex> starts) {
  Cone cone;
  IdVector<Vertex, Vertex> reached_from(graph.vertices().size());
  const auto climb = [&](Vertex v, auto reach) {
    cone.tops += levels.is_root(v) ? 1U : 0U;
    for (const Channel c : graph.out(v)) {
      const Vertex next = graph.to(c);
      if (levels.of[next] <= levels.of[v] || levels.is_on_the_side[next]) continue;
      const Vertex before = std::exchange(reached_from[next], v);
      cone.second_ways += !reach(next) && before != v ? 1U : 0U;
    }
  };
  cone.switches = breadth_first(reached_from.size(), starts, climb).order;
  return cone;
}

/// The cone of `base` without the uplinks that would only make second ways. Those with the most above them go first.
Cone narrow_cone(const SwitchGraph& graph, const topology::Levels& levels, Vertex base) {
  std::vector<Cone> parts;
  for (const Channel c : graph.out(base)) {
    const Vertex next = graph.to(c);
    // Routes that pass through the base cannot use a spare uplink.
    if (levels.of[next] <= levels.of[base] || levels.is_on_the_side[next]) return cone_above(graph, levels, {&base, 1});
    parts.push_back(cone_above(graph, levels, {&next, 1}));
  }
  std::ranges::stable_sort(parts, std::greater(), &Cone::tops);
  IdVector<Vertex, bool> is_taken(graph.vertices().size());
  std::vector<Vertex> starts;
  for (const Cone& part : parts) {
    if (std::ranges::any_of(part.switches, [&](Vertex v) { return bool{is_taken[v]}; })) continue;
    for (const Vertex v : part.switches) is_taken[v] = true;
    starts.push_back(part.switches.front());
  }
  Cone cone = cone_above(graph, levels, starts);
  cone.switches.insert(cone.switches.begin(), base);
  cone.tops += levels.is_root(base) ? 1U : 0U;
  return cone;
}

/// The best-cabled leaves, and the switches above the first: under a single director, a line card reaches every top.
std::vector<Vertex> bases_to_try(const SwitchGraph& graph, const topology::Levels& levels) {
  std::vector<Vertex> bases = graph.vertices().to_vector();
  std::erase_if(bases, [&](Vertex v) { return levels.of[v] != 0; });
  std::ranges::stable_sort(bases, std::greater(), [&](Vertex v) { return graph.out(v).size(); });
  bases.resize(std::min(bases.size(), tuning::kLeavesTried));
  for (const Channel c : graph.out(bases.front())) bases.push_back(graph.to(c));
  return bases;
}

/// Of the cones that reach nearly the whole top, the one that closes the fewest paths.
std::vector<Vertex> best_cone(const SwitchGraph& graph, const topology::Levels& levels) {
  std::vector<Cone> cones;
  for (const Vertex base : bases_to_try(graph, levels)) cones.push_back(narrow_cone(graph, levels, base));
  const std::size_t most = std::ranges::max_element(cones, {}, &Cone::tops)->tops;
  std::erase_if(cones, [&](const Cone& cone) {
    return static_cast<double>(cone.tops) < tuning::kNearlyAllTops * static_cast<double>(most);
  });
  const auto flaws = [&](const Cone& cone) {
    return std::tuple(cone.second_ways, most - cone.tops, -std::ssize(cone.switches));
  };
  return std::ranges::min_element(cones, {}, flaws)->switches;
}

/// The switches above the cone's base that it leaves out. Each has a way up into the cone.
std::vector<Vertex> spare_uplinks(const SwitchGraph& graph, const topology::Levels& levels,
                                  const std::vector<Vertex>& cone) {
  IdVector<Vertex, bool> is_inside(graph.vertices().size());
  for (const Vertex v : std::span(cone).subspan(1)) is_inside[v] = true;
  std::vector<Vertex> spare;
  for (const Channel c : graph.out(cone.front())) {
    const Vertex next = graph.to(c);
    if (is_inside[next] || levels.of[next] <= levels.of[cone.front()] || levels.is_on_the_side[next]) continue;
    if (std::ranges::count(spare, next) == 0) spare.push_back(next);
  }
  return spare;
}

}  // namespace

/// After the cone, the highest switch that has a placed neighbour always comes next. A switch that the cone missed
/// through damage thus follows just one of the switches below it, and so still serves every path across it. A side
/// switch comes last, so that it may use all its cables.
SwitchOrder order_switches(const SwitchGraph& graph, const topology::Levels& levels) {
  constexpr std::size_t kUnplaced = SIZE_MAX;
  std::vector<Vertex> order;
  IdVector<Vertex, std::size_t> place(graph.vertices().size(), kUnplaced);
  IdVector<Vertex, Channel> to_parent(graph.vertices().size());
  std::vector<std::deque<Vertex>> ready(levels.count + 1);  // side switches, then each level
  const std::vector<Vertex> cone = best_cone(graph, levels);
  const std::vector<Vertex> spare = spare_uplinks(graph, levels, cone);
  const auto append = [&](Vertex v) {
    place[v] = order.size();
    order.push_back(v);
    for (const Channel c : graph.out(v)) {
      const Vertex next = graph.to(c);
      if (place[next] != kUnplaced || to_parent[next].valid()) continue;
      if (v == cone.front() && std::ranges::count(spare, next) > 0) continue;
      to_parent[next] = graph.reverse(c);
      ready[levels.is_on_the_side[next] ? 0 : levels.of[next] + 1].push_back(next);
    }
  };
  for (const Vertex v : cone) append(v);
  while (order.size() < graph.vertices().size()) {
    std::deque<Vertex>& highest =
        *std::find_if(ready.rbegin(), ready.rend(), [](const auto& queue) { return !queue.empty(); });
    const Vertex v = highest.front();
    highest.pop_front();
    if (place[v] == kUnplaced) append(v);
  }
  return {std::move(order), std::move(place), deadlock::EscapeTree(graph, std::move(to_parent)), spare};
}

}  // namespace ibweave::engines
