#include <algorithm>
#include <cstdlib>
#include <map>
#include <tuple>

#include "support/disjoint_sets.h"
#include "support/votes.h"
#include "survey/lint/tiers.h"

namespace ibweave {
namespace {

/// Lower switches that share most of their parents form a block, and each upper one joins the block of most of its
/// children. With two parents or children a swap leaves a tie, which the rest of the tree or the names must break.
class BlockFinder {
 public:
  BlockFinder(const SwitchGraph& graph, const Tiers& tiers, std::size_t level)
      : tiers_(tiers), block_of_(graph.vertices().size()), name_rank_(graph.vertices().size()) {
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

  std::vector<TreeBlock> blocks() && {
    std::vector<TreeBlock> found;
    for (auto& [name, block] : blocks_) {
      if (!block.lower.empty()) found.push_back(std::move(block));
    }
    return found;
  }

 private:
  void group_the_alike(const std::vector<Vertex>& lower) {
    DisjointSets<Vertex> alike(block_of_.size());
    IdVector<Vertex, std::size_t> shared(block_of_.size());
    std::vector<Vertex> met;
    for (const Vertex v : lower) {
      for (const Vertex parent : tiers_.above[v]) {
        for (const Vertex other : tiers_.below[parent]) {
          if (shared[other]++ == 0) met.push_back(other);
        }
      }
      for (const Vertex other : met) {
        if (2 * shared[other] > std::min(tiers_.above[v].size(), tiers_.above[other].size())) alike.unite(v, other);
        shared[other] = 0;
      }
      met.clear();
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
    Votes<Vertex> shared;
    for (const Vertex parent : tiers_.above[v]) {
      for (const Vertex other : tiers_.below[parent]) {
        if (other != v) shared.add(other);
      }
    }
    std::vector<Vertex> candidates;
    for (const auto& [other, parents] : shared.counts()) {
      if (2 * parents >= tiers_.above[v].size()) candidates.push_back(block_of_[other]);
    }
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
};

}  // namespace

std::vector<TreeBlock> find_blocks(const SwitchGraph& graph, const Tiers& tiers, std::size_t level) {
  return BlockFinder(graph, tiers, level).blocks();
}

}  // namespace ibweave
