#include "survey/lint/tiers.h"

#include <algorithm>
#include <set>

#include "support/disjoint_sets.h"
#include "support/votes.h"
#include "topology/levels.h"

namespace ibweave {
namespace {

using LevelOf = IdVector<Vertex, std::size_t>;

/// The cables of `v` that would join no adjacent levels if it stood at `level`.
std::size_t misfits(const SwitchGraph& graph, const LevelOf& level_of, Vertex v, std::size_t level) {
  std::size_t count = 0;
  for (const Channel c : graph.out(v)) {
    const std::size_t there = level_of[graph.to(c)];
    count += there + 1 == level || level + 1 == there ? 0U : 1U;
  }
  return count;
}

std::set<Vertex> neighbours_of(const SwitchGraph& graph, Vertex v) {
  std::set<Vertex> found;
  for (const Channel c : graph.out(v)) found.insert(graph.to(c));
  return found;
}

/// The share of its neighbours that `v` has in common with its likest switch of `level`; 0 if that is under half.
double likeness(const SwitchGraph& graph, const LevelOf& level_of, Vertex v, std::size_t level) {
  const std::set<Vertex> own = neighbours_of(graph, v);
  Votes<Vertex> shared;
  for (const Vertex between : own) {
    for (const Vertex other : neighbours_of(graph, between)) {
      if (other != v && level_of[other] == level) shared.add(other);
    }
  }
  if (shared.total() == 0) return 0;
  const std::size_t most = std::max(own.size(), neighbours_of(graph, shared.winner()).size());
  const std::size_t common = shared.count(shared.winner());
  return 2 * common < most ? 0 : static_cast<double>(common) / static_cast<double>(most);
}

/// The level up to `top` where the fewest of the switch's cables and hosts are out of place.
std::size_t best_level(const SwitchGraph& graph, const LevelOf& level_of, Vertex v, std::size_t top) {
  const auto cost = [&](std::size_t level) {
    return misfits(graph, level_of, v, level) + (level > 0 ? graph.hosts(v).size() : 0);
  };
  std::size_t best = level_of[v];
  const bool empty_leaf = best == 0 && graph.hosts(v).empty();
  if (cost(best) == 0 && !empty_leaf) return best;
  for (std::size_t level = top + 1; level-- > 0;) {
    if (level == best || cost(level) > cost(best)) continue;
    if (cost(level) < cost(best) || likeness(graph, level_of, v, level) > likeness(graph, level_of, v, best))
      best = level;
  }
  return best;
}

/// Distance from the leaves misleads: one cable from a leaf to a core makes a spine of it.
void settle(const SwitchGraph& graph, LevelOf& level_of) {
  constexpr std::size_t kMostRounds = 4;
  const std::size_t top = std::ranges::max(level_of);
  for (std::size_t round = 0; round < kMostRounds; ++round) {
    const LevelOf before = level_of;
    for (const Vertex v : graph.vertices()) level_of[v] = best_level(graph, level_of, v, top);
    if (before == level_of) return;
  }
}

/// Above a lone pod, each core has one neighbour and looks like an empty leaf.
void raise_lone_cores(const SwitchGraph& graph, LevelOf& level_of) {
  std::vector<Vertex> cores;
  std::set<Vertex> spines;
  for (const Vertex v : graph.vertices()) {
    if (level_of[v] > 0 || !graph.hosts(v).empty() || neighbours_of(graph, v).size() != 1) continue;
    cores.push_back(v);
    spines.insert(graph.to(graph.out(v)[0]));
  }
  if (std::ranges::max(level_of) != 1 || std::ssize(spines) != std::ranges::count(level_of, 1)) return;
  for (const Vertex v : cores) level_of[v] = 2;
}

/// Empty unless most top switches have sideways cables that join trees which are otherwise apart.
IdVector<Vertex, Vertex> find_groups(const SwitchGraph& graph, const LevelOf& level_of) {
  const std::size_t top = std::ranges::max(level_of);
  DisjointSets<Vertex> trees(graph.vertices().size());
  for (const Channel c : graph.channels()) {
    if (level_of[graph.from(c)] != level_of[graph.to(c)]) trees.unite(graph.from(c), graph.to(c));
  }
  IdVector<Vertex, Vertex> group;
  std::size_t tops = 0;
  std::size_t joined = 0;
  for (const Vertex v : graph.vertices()) {
    group.add(trees.find(v));
    if (level_of[v] != top) continue;
    bool leads_out = false;
    for (const Channel c : graph.out(v)) leads_out |= trees.find(graph.to(c)) != group[v];
    ++tops;
    joined += leads_out ? 1U : 0U;
  }
  return 2 * joined > tops ? group : IdVector<Vertex, Vertex>();
}

/// For trees so small that one wrong cable is a large share of all.
std::optional<LevelOf> levels_of_small_tree(const SwitchGraph& graph) {
  if (graph.host_count() == 0) return std::nullopt;
  std::vector<Vertex> leaves = graph.vertices().to_vector();
  std::erase_if(leaves, [&](Vertex v) { return graph.hosts(v).empty(); });
  LevelOf level_of;
  for (const std::uint32_t hops : hops_from(graph, leaves)) level_of.add(hops);
  settle(graph, level_of);
  std::size_t wrong_ends = 0;
  for (const Vertex v : graph.vertices()) wrong_ends += misfits(graph, level_of, v, level_of[v]);
  return std::ranges::max(level_of) > 0 && wrong_ends <= 4 ? std::optional(level_of) : std::nullopt;
}

}  // namespace

std::optional<Tiers> find_tiers(const SwitchGraph& graph) {
  std::optional<Levels> levels = find_levels(graph);
  std::optional<LevelOf> level_of = levels ? std::move(levels->of) : levels_of_small_tree(graph);
  if (!level_of) return std::nullopt;
  Tiers tiers{.level = std::move(*level_of)};
  raise_lone_cores(graph, tiers.level);
  tiers.group = find_groups(graph, tiers.level);
  if (tiers.group.empty()) settle(graph, tiers.level);
  if (std::ranges::max(tiers.level) == 0 || graph.vertices().size() < 3) return std::nullopt;

  std::vector<Vertex> by_name = graph.vertices().to_vector();
  std::ranges::stable_sort(by_name, {}, [&](Vertex v) {
    const std::string_view name = graph.fabric().node(graph.switch_of(v)).description;
    return std::pair(name.size(), name);
  });
  tiers.members.resize(std::ranges::max(tiers.level) + 1);
  tiers.above.assign(by_name.size(), {});
  tiers.below.assign(by_name.size(), {});
  for (const Vertex v : by_name) {
    tiers.members[tiers.level[v]].push_back(v);
    for (const Channel c : graph.out(v)) {
      const Vertex parent = graph.to(c);
      std::vector<Vertex>& children = tiers.below[parent];
      if (tiers.level[parent] != tiers.level[v] + 1 || (!children.empty() && children.back() == v)) continue;
      children.push_back(v);
      tiers.above[v].push_back(parent);
    }
  }
  return tiers;
}

}  // namespace ibweave
