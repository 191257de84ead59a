#include "topology/levels.h"

#include <algorithm>
#include <bit>
#include <vector>

namespace ibweave {
namespace {

constexpr std::size_t kMostLevels = 8;

/// Each switch's total distance to 64 hosts, evenly sampled, all searched at once with a bit each.
IdVector<Vertex, std::size_t> remoteness(const SwitchGraph& graph) {
  IdVector<Vertex, std::uint64_t> reached(graph.vertices().size());
  std::size_t sample = 0;
  std::size_t hosts = 0;
  for (const Vertex v : graph.vertices()) {
    hosts += graph.hosts(v).size();
    for (; sample * graph.host_count() < hosts * 64; ++sample) reached[v] |= std::uint64_t{1} << sample;
  }
  IdVector<Vertex, std::size_t> total(graph.vertices().size());
  for (IdVector<Vertex, std::uint64_t> before; before != reached;) {
    before = reached;
    for (const Vertex v : graph.vertices()) {
      total[v] += static_cast<std::size_t>(std::popcount(~before[v]));
      for (const Channel c : graph.out(v)) reached[v] |= before[graph.to(c)];
    }
  }
  return total;
}

/// Having hosts does not make a leaf: storage sits on spines, and a rack may be switched off. But a tree gets more
/// central towards the top, so a leaf has next to no neighbours that are further out than itself.
std::vector<Vertex> find_leaves(const SwitchGraph& graph) {
  const IdVector<Vertex, std::size_t> remote = remoteness(graph);
  const auto outward_cables = [&](Vertex v) {
    std::size_t count = 0;
    for (const Channel c : graph.out(v)) count += remote[graph.to(c)] >= remote[v] ? 1U : 0U;
    return count;
  };
  std::vector<Vertex> leaves;
  for (const Vertex v : graph.vertices()) {
    const std::size_t hosts = graph.hosts(v).size();
    const std::size_t cables = graph.out(v).size();
    if (hosts > 0 && (2 * hosts >= cables || 4 * outward_cables(v) <= cables)) leaves.push_back(v);
  }
  const IdVector<Vertex, std::uint32_t> hops = hops_from(graph, leaves);
  for (const Vertex v : graph.vertices()) {
    if (hops[v] >= 2 && outward_cables(v) == 0) leaves.push_back(v);
  }
  return leaves;
}

/// Counts what is irregular, and accepts the levels if that is the exception.
std::optional<Levels> judge(const SwitchGraph& graph, Levels levels) {
  std::size_t leaf_channels = 0;
  std::size_t between_leaves = 0;
  std::size_t sideways = 0;
  for (const Vertex v : graph.vertices()) {
    const bool leaf = levels.of[v] == 0;
    levels.count = std::max(levels.count, levels.of[v] + 1);
    levels.hosts_above_leaves += leaf ? 0 : graph.hosts(v).size();
    std::size_t level_with = 0;
    for (const Channel c : graph.out(v)) level_with += levels.of[graph.to(c)] == levels.of[v] ? 1U : 0U;
    sideways += level_with;
    between_leaves += leaf ? level_with : 0;
    leaf_channels += leaf ? graph.out(v).size() : 0;
  }
  levels.sideways_cables = sideways / 2;
  const bool is_tree = levels.count >= 2 && levels.count <= kMostLevels && 4 * between_leaves <= leaf_channels &&
                       4 * levels.hosts_above_leaves <= graph.host_count();
  return is_tree ? std::optional(std::move(levels)) : std::nullopt;
}

std::optional<Levels> levels_above(const SwitchGraph& graph, std::span<const Vertex> leaves) {
  Levels levels;
  for (const std::uint32_t level : hops_from(graph, leaves)) levels.of.add(level);
  return judge(graph, std::move(levels));
}

/// In a small tree, a spine with storage has as many hosts a cable as a leaf, but far fewer hosts.
std::vector<Vertex> well_filled_switches(const SwitchGraph& graph) {
  std::size_t most = 0;
  for (const Vertex v : graph.vertices()) most = std::max(most, graph.hosts(v).size());
  std::vector<Vertex> filled = graph.vertices().to_vector();
  std::erase_if(filled, [&](Vertex v) { return 3 * graph.hosts(v).size() < most; });
  return filled;
}

/// The bundles of parallel cables that leave a switch, by direction, size and total rate.
std::vector<std::tuple<bool, std::size_t, std::uint64_t>> bundles(const SwitchGraph& graph, const Levels& levels,
                                                                  Vertex v) {
  std::vector<std::pair<Vertex, std::uint32_t>> cables;
  for (const Channel c : graph.out(v))
    cables.emplace_back(graph.to(c), graph.fabric().megabits_per_second(graph.port(c)));
  std::ranges::sort(cables);
  std::vector<std::tuple<bool, std::size_t, std::uint64_t>> found;
  for (std::size_t i = 0; i < cables.size(); ++i) {
    if (i == 0 || cables[i] != cables[i - 1])
      found.emplace_back(levels.of[cables[i].first] > levels.of[v], 0, cables[i].second);
    ++std::get<1>(found.back());
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace

std::optional<Levels> find_levels(const SwitchGraph& graph) {
  if (graph.host_count() == 0) return std::nullopt;
  if (std::optional<Levels> levels = levels_above(graph, find_leaves(graph))) return levels;
  const std::vector<Vertex> filled = well_filled_switches(graph);
  std::optional<Levels> levels = levels_above(graph, filled);
  return levels && levels->count == 2 && filled.size() >= 2 ? levels : std::nullopt;
}

std::optional<Levels> levels_below(const SwitchGraph& graph, std::span<const Vertex> roots) {
  if (graph.host_count() == 0) return std::nullopt;
  const IdVector<Vertex, std::uint32_t> depth = hops_from(graph, roots);
  std::vector<std::size_t> hosts_at(graph.vertices().size());
  for (const Vertex v : graph.vertices()) hosts_at[depth[v]] += graph.hosts(v).size();
  const auto leaf_depth = static_cast<std::size_t>(std::ranges::max_element(hosts_at) - hosts_at.begin());
  Levels levels;
  for (const std::size_t d : depth) levels.of.add(d > leaf_depth ? d - leaf_depth : leaf_depth - d);
  return judge(graph, std::move(levels));
}

bool is_evenly_wired(const SwitchGraph& graph, const Levels& levels) {
  if (levels.sideways_cables > 0 || levels.hosts_above_leaves > 0) return false;
  std::vector<std::vector<std::tuple<bool, std::size_t, std::uint64_t>>> typical(levels.count);
  for (const Vertex v : graph.vertices()) {
    const auto own = bundles(graph, levels, v);
    auto& expected = typical[levels.of[v]];
    if (expected.empty()) expected = own;
    const auto uneven = [](const auto& a, const auto& b) { return std::get<0>(a) == std::get<0>(b) && a != b; };
    if (own != expected || std::ranges::adjacent_find(own, uneven) != own.end()) return false;
  }
  return true;
}

}  // namespace ibweave
