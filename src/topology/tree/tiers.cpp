#include "topology/tree/tiers.h"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "support/votes.h"

namespace ibweave::topology {
namespace {

std::vector<TreeBlock> with_members(const std::map<Vertex, TreeBlock>& blocks) {
  std::vector<TreeBlock> found;
  for (const auto& [name, block] : blocks) {
    if (!block.lower.empty()) found.push_back(block);
  }
  return found;
}

/// Lower switches that share most of their parents form a block, and each upper one joins the block of most of its
/// children. With two parents or children a swap leaves a tie, which the rest of the tree or the names must break.
class BlockFinder {
 public:
  BlockFinder(const Tiers& tiers, std::size_t level)
      : tiers_(tiers), block_of_(tiers.above.size()), name_rank_(tiers.above.size()), overlaps_(tiers.above.size()) {
    for (const std::size_t side : {level, level + 1}) {
      std::ptrdiff_t rank = 0;
      for (const Vertex v : tiers.members[side]) name_rank_[v] = rank++;
    }
    group_the_alike(tiers.members[level]);
    for (const Vertex v : tiers.members[level]) {
      if (block_of_[v].valid() && blocks_[block_of_[v]].lower.size() == 1) adopt_loner(v);
    }
    for (const bool ties_too : {false, true}) {
      for (const Vertex v : tiers.members[level + 1]) place_upper(v, ties_too);
    }
  }

  [[nodiscard]] std::vector<TreeBlock> blocks() const { return with_members(blocks_); }

 private:
  void group_the_alike(const std::vector<Vertex>& lower) {
    DisjointSets<Vertex> alike(block_of_.size());
    for (const Vertex v : lower) {
      for (const Vertex other : overlaps_.count(tiers_.above[v], tiers_.below)) {
        if (2 * overlaps_[other] > std::min(tiers_.above[v].size(), tiers_.above[other].size())) alike.unite(v, other);
      }
    }
    for (const Vertex v : lower) {
      if (!tiers_.above[v].empty()) blocks_[block_of_[v] = alike.find(v)].lower.push_back(v);
    }
  }

  /// Lower is better: the block that lacks a member, then the one with names like this one's.
  [[nodiscard]] std::pair<std::size_t, std::ptrdiff_t> strangeness(Vertex v, const std::vector<Vertex>& members) const {
    std::ptrdiff_t distance = 0;
    for (const Vertex other : members) distance += std::abs(name_rank_[v] - name_rank_[other]);
    return {members.size(), distance};
  }

  /// Two spines of one pod belong to different planes.
  [[nodiscard]] bool has_sibling_in(Vertex v, Vertex block) const {
    return std::ranges::any_of(tiers_.below[v], [&](Vertex child) {
      return std::ranges::any_of(tiers_.above[child], [&](Vertex other) { return block_of_[other] == block; });
    });
  }

  void adopt_loner(Vertex v) {
    std::vector<Vertex> candidates;
    for (const Vertex other : overlaps_.count(tiers_.above[v], tiers_.below)) {
      if (other != v && 2 * overlaps_[other] >= tiers_.above[v].size()) candidates.push_back(block_of_[other]);
    }
    std::ranges::sort(candidates);
    if (candidates.empty()) return;
    const Vertex best = std::ranges::min(candidates, {}, [&](Vertex block) {
      return std::pair(has_sibling_in(v, block), strangeness(v, blocks_[block].lower));
    });
    blocks_[block_of_[v]].lower.clear();
    blocks_[block_of_[v] = best].lower.push_back(v);
  }

  void place_upper(Vertex v, bool ties_too) {
    if (block_of_[v].valid()) return;
    Votes<Vertex> votes;
    for (const Vertex child : tiers_.below[v]) votes.add(block_of_[child]);
    std::vector<Vertex> leaders;
    for (const auto& [block, count] : votes.counts()) {
      if (count == votes.count(votes.winner())) leaders.push_back(block);
    }
    if (leaders.empty() || (leaders.size() > 1 && !ties_too)) return;
    block_of_[v] = std::ranges::min(leaders, {}, [&](Vertex block) { return strangeness(v, blocks_[block].upper); });
    blocks_[block_of_[v]].upper.push_back(v);
  }

  const Tiers& tiers_;
  IdVector<Vertex, Vertex> block_of_;  // a block is known by one of its first members
  IdVector<Vertex, std::ptrdiff_t> name_rank_;
  std::map<Vertex, TreeBlock> blocks_;
  Overlaps overlaps_;
};

/// Whether more cables run between the blocks than mishaps explain, or most pairs within them have none.
bool is_loose(const Tiers& tiers, std::size_t level, const std::vector<TreeBlock>& blocks) {
  IdVector<Vertex, const TreeBlock*> block_of(tiers.above.size());
  std::size_t pairs = 0;
  for (const TreeBlock& block : blocks) {
    for (const Vertex v : block.upper) block_of[v] = &block;
    pairs += block.lower.size() * block.upper.size();
  }
  Votes<bool> inside;
  for (const TreeBlock& block : blocks) {
    for (const Vertex v : block.lower) {
      for (const Vertex parent : tiers.above[v]) inside.add(block_of[parent] == &block);
    }
  }
  // Only line cards are cabled like that, and they are not the top.
  const bool is_sparse = 3 * inside.count(true) < 2 * pairs && level + 2 < tiers.members.size();
  return inside.count(false) > std::max<std::size_t>(2, inside.total() / 16) || is_sparse;
}

/// The blocks between `level` and the next. Those of a loose stage are whatever its cables hold together.
TreeStage find_blocks(const SwitchGraph& graph, const Tiers& tiers, std::size_t level) {
  std::vector<TreeBlock> blocks = BlockFinder(tiers, level).blocks();
  if (!is_loose(tiers, level, blocks)) return {std::move(blocks)};
  const Parts part = parts_where(graph, [&](Channel c) { return tiers.is_uplink(graph, c, level); });
  std::map<Vertex, TreeBlock> by_part;
  for (const Vertex v : tiers.members[level]) {
    if (!tiers.above[v].empty()) by_part[part[v]].lower.push_back(v);
  }
  for (const Vertex v : tiers.members[level + 1]) by_part[part[v]].upper.push_back(v);
  return {with_members(by_part), true};
}

/// Empty unless most top switches have sideways cables that join trees which are otherwise apart.
Parts find_groups(const SwitchGraph& graph, const Levels& levels) {
  const Parts group = parts_between(graph, levels, 0, levels.count - 1);
  Votes<bool> joined;
  for (const Vertex v : graph.vertices()) {
    if (levels.of[v] + 1 != levels.count) continue;
    bool leads_out = false;
    for (const Channel c : graph.out(v)) leads_out |= group[graph.to(c)] != group[v];
    joined.add(leads_out);
  }
  return 2 * joined.count(true) > joined.total() ? group : Parts();
}

}  // namespace

Tiers arrange_tiers(const SwitchGraph& graph, const Levels& levels) {
  Tiers tiers{.levels = levels, .group = find_groups(graph, levels)};
  std::vector<Vertex> by_name = graph.vertices().to_vector();
  std::ranges::stable_sort(by_name, {}, [&](Vertex v) {
    const std::string_view name = graph.fabric().node(graph.switch_of(v)).description;
    return std::pair(name.size(), name);
  });
  tiers.members.resize(levels.count);
  tiers.above = neighbours_where(graph, [&](Channel c) {
    return !levels.is_on_the_side[graph.from(c)] && tiers.leads_up(graph.from(c), graph.to(c));
  });
  tiers.below.assign(by_name.size(), {});
  for (const Vertex v : by_name) {
    if (levels.is_on_the_side[v]) continue;
    tiers.members[tiers.level(v)].push_back(v);
    for (const Vertex parent : tiers.above[v]) tiers.below[parent].push_back(v);
  }
  for (std::size_t level = 0; level + 1 < levels.count; ++level)
    tiers.stages.push_back(find_blocks(graph, tiers, level));
  return tiers;
}

}  // namespace ibweave::topology
