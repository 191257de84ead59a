// Compares a tree with what it was meant to be. Within a block, each lower switch has a row: its number of cables to
// each upper one. A row is either a design of its own or a damaged copy of the nearest design.
#include <algorithm>
#include <cstdlib>
#include <map>
#include <numeric>
#include <set>

#include "fabric/chassis.h"
#include "support/votes.h"
#include "topology/miswiring.h"

namespace ibweave::topology {
namespace {

using CableRow = std::vector<int>;

int total_of(const CableRow& row) { return std::accumulate(row.begin(), row.end(), 0); }

int difference(const CableRow& a, const CableRow& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0, std::plus(),
                               [](int x, int y) { return std::abs(x - y); });
}

/// What most switches of the block have to each upper one, if they have any cable to it.
CableRow consensus_of(const std::vector<CableRow>& rows) {
  const std::size_t width = rows.front().size();
  int cables = 0;
  for (const CableRow& row : rows) cables += total_of(row);
  const auto cells = static_cast<int>(rows.size() * width);
  const int mean = std::max(1, (2 * cables + cells) / (2 * cells));
  CableRow consensus;
  for (std::size_t column = 0; column < width; ++column) {
    Votes<int> votes;
    int sum = 0;
    for (const CableRow& row : rows) {
      if (row[column] > 0) votes.add(row[column]);
      sum += row[column];
    }
    const bool is_mean = sum == mean * static_cast<int>(rows.size()) && 2 * votes.count(votes.winner()) <= rows.size();
    consensus.push_back(is_mean || votes.count(mean) == votes.count(votes.winner()) ? mean : votes.winner());
  }
  return consensus;
}

/// Whether `copies` switches with this row differ from the design by more than mishaps explain.
bool is_own_design(const CableRow& row, std::size_t copies, const CableRow& design) {
  const int changes = difference(row, design);
  const bool one_end_moved = changes == 2 && total_of(row) == total_of(design);
  if (changes < 2 || one_end_moved) return false;
  return copies > 1 ? 3 * changes >= total_of(design) : 5 * changes >= 2 * total_of(design);
}

/// A switch whose row is a design with some cables more or less, or none.
struct Deviation {
  Vertex vertex;
  CableRow row;
  CableRow design;
  bool is_popular = false;

  [[nodiscard]] bool has_surplus() const { return !std::ranges::equal(row, design, std::less_equal()); }
  [[nodiscard]] bool has_gap() const { return !std::ranges::equal(row, design, std::greater_equal()); }
};

class StageComparison {
 public:
  StageComparison(const SwitchGraph& graph, const Tiers& tiers, const PortConventions& conventions,
                  const ChassisMap& chassis, std::size_t level, Miswiring& wiring)
      : graph_(graph),
        tiers_(tiers),
        conventions_(conventions),
        chassis_(chassis),
        level_(level),
        wiring_(wiring),
        blocks_(tiers.stages[level].blocks),
        block_of_(graph.vertices().size(), SIZE_MAX),
        column_of_(graph.vertices().size()) {
    for (std::size_t i = 0; i < blocks_.size(); ++i) {
      for (const Vertex v : blocks_[i].lower) block_of_[v] = i;
      for (std::size_t column = 0; column < blocks_[i].upper.size(); ++column) {
        block_of_[blocks_[i].upper[column]] = i;
        column_of_[blocks_[i].upper[column]] = column;
      }
    }
  }

  void compare() {
    for (const Vertex v : tiers_.members[level_]) uplinks_.add(count_uplinks(v));
    const std::size_t known = wiring_.gaps.size() + wiring_.surplus.size();
    if (tiers_.stages[level_].is_loose) {
      compare_with_twins();
    } else {
      for (const TreeBlock& block : blocks_) compare_block(block);
    }
    if (known < wiring_.gaps.size() + wiring_.surplus.size()) return;
    const auto joins_the_levels = [&](Channel c) { return is_uplink(c) || is_uplink(graph_.reverse(c)); };
    compare_degrees(graph_, tiers_.members[level_], tiers_.members[level_ + 1], joins_the_levels, conventions_,
                    wiring_);
  }

 private:
  [[nodiscard]] bool is_uplink(Channel c) const { return tiers_.is_uplink(graph_, c, level_); }

  /// Once for each cable, in rising order.
  [[nodiscard]] std::vector<Vertex> uplink_ends(Vertex v) const {
    std::vector<Vertex> ends;
    for (const Channel c : graph_.out(v)) {
      if (is_uplink(c)) ends.push_back(graph_.to(c));
    }
    std::ranges::sort(ends);
    return ends;
  }
  [[nodiscard]] int count_uplinks(Vertex v) const { return static_cast<int>(uplink_ends(v).size()); }

  /// A loose stage has no pattern to break, so no cable is stray. But the switches have equally many uplinks, and one
  /// that lacks some may have a twin that shows which.
  void compare_with_twins() {
    if (!uplinks_.agree(1, 2)) return;
    const int usual = uplinks_.winner();
    Overlaps overlaps(graph_.vertices().size());
    for (const Vertex v : tiers_.members[level_]) {
      const std::vector<Vertex> own = uplink_ends(v);
      // A switch that lacks more has another job.
      if (std::ssize(own) >= usual || usual - std::ssize(own) > std::max(1, usual / 4)) continue;
      std::set<std::vector<Vertex>> wholes;
      for (const Vertex twin : overlaps.count(tiers_.above[v], tiers_.below)) {
        const std::vector<Vertex> ends = uplink_ends(twin);
        if (std::ssize(ends) == usual && std::ranges::includes(ends, own)) wholes.insert(ends);
      }
      std::vector<Vertex> lacking;
      if (wholes.size() == 1) std::ranges::set_difference(*wholes.begin(), own, std::back_inserter(lacking));
      for (const Vertex upper : lacking) wiring_.gaps.push_back({v, upper});
      if (lacking.empty()) wiring_.gaps.push_back({v, Vertex(), true});
    }
  }

  [[nodiscard]] CableRow row_of(Vertex v, const TreeBlock& block) const {
    CableRow row(block.upper.size());
    for (const Channel c : graph_.out(v)) {
      if (is_uplink(c) && block_of_[graph_.to(c)] == block_of_[v]) ++row[column_of_[graph_.to(c)]];
    }
    return row;
  }

  /// Eight uplinks over three spines go 3-3-2, 3-2-3 and so on: every switch has the full number, and none the
  /// consensus.
  [[nodiscard]] bool takes_turns(const std::vector<CableRow>& rows, const CableRow& consensus) const {
    if (rows.size() < 3 || total_of(consensus) == uplinks_.winner() || std::ranges::count(rows, consensus) > 0)
      return false;
    const auto full = std::ranges::count_if(rows, [&](const CableRow& row) {
      return total_of(row) == uplinks_.winner() &&
             (std::ranges::count(rows, row) == 1 || !is_own_design(row, 2, consensus));
    });
    return 2 * full > std::ssize(rows);
  }

  void compare_block(const TreeBlock& block) {
    constexpr std::size_t kMostUppers = 2 * kMaxPorts;  // no switch could have a cable to half of more
    if (block.upper.empty() || block.upper.size() > kMostUppers) return;
    std::vector<CableRow> rows;
    std::map<CableRow, std::vector<Vertex>> owners;
    for (const Vertex v : block.lower) owners[rows.emplace_back(row_of(v, block))].push_back(v);
    std::vector<CableRow> designs = {consensus_of(rows)};
    if (takes_turns(rows, designs.front())) return;
    std::vector<std::pair<CableRow, std::vector<Vertex>>> patterns(owners.begin(), owners.end());
    std::ranges::stable_sort(patterns, std::greater(), [](const auto& pattern) {
      return std::pair(total_of(pattern.first), pattern.second.size());
    });
    std::stable_partition(patterns.begin(), patterns.end(),
                          [](const auto& pattern) { return pattern.second.size() > 1; });
    std::vector<Deviation> deviations;
    for (const auto& pattern : patterns) {
      const CableRow& row = pattern.first;
      const std::size_t copies = pattern.second.size();
      const CableRow design = std::ranges::min(designs, {}, [&](const CableRow& one) { return difference(row, one); });
      const bool popular = copies >= 3 && 4 * copies >= rows.size();
      const bool own = is_own_design(row, copies, design);
      if (own || popular) designs.push_back(row);
      if (own) continue;
      for (const Vertex v : pattern.second) deviations.push_back({v, row, design, popular});
    }
    std::erase_if(deviations, [&](const Deviation& one) { return is_cabled_freely(one, block); });
    // Mishaps are rare. Where many switches have a cable that others lack, and few follow it, there was no design.
    const auto odd = static_cast<std::size_t>(std::ranges::count_if(deviations, &Deviation::has_surplus));
    const bool is_followed = 4 * std::ranges::count(rows, designs.front()) >= std::ssize(rows);
    if (odd >= 3 && 2 * odd > rows.size() && !is_followed && level_ + 2 < tiers_.members.size()) return;
    for (const Deviation& one : deviations) record(one, block);
  }

  /// The cables from `v` into other blocks, unless another switch of its block goes there too, which is no mishap.
  [[nodiscard]] std::vector<Channel> cables_astray(Vertex v) const {
    std::vector<Channel> astray;
    const auto is_fellow = [&](Vertex other) { return other != v && block_of_[other] == block_of_[v]; };
    for (const Channel c : graph_.out(v)) {
      if (!is_uplink(c) || block_of_[v] == block_of_[graph_.to(c)]) continue;
      if (std::ranges::none_of(tiers_.below[graph_.to(c)], is_fellow)) astray.push_back(c);
    }
    return astray;
  }

  /// Whether the cables that the design does not call for were put there on purpose.
  [[nodiscard]] bool is_cabled_freely(const Deviation& one, const TreeBlock& block) const {
    const std::size_t astray = cables_astray(one.vertex).size();
    if (astray == 0 && !one.has_surplus()) return false;
    // One line card of a director is as good as another.
    const Vertex card = block.upper.front();
    const bool is_under_director = !tiers_.above[card].empty() && !chassis_.joins(one.vertex, card) &&
                                   chassis_.joins(card, tiers_.above[card].front());
    const int uplinks = count_uplinks(one.vertex);
    const bool is_small = 4 * uplinks <= 3 * total_of(one.design);
    const bool is_the_whole_one = astray == 0 && !one.has_gap() && uplinks <= uplinks_.winner();
    return is_under_director || astray > 2 || is_small || is_the_whole_one;
  }

  void record(const Deviation& deviation, const TreeBlock& block) {
    const auto& [v, row, design, popular] = deviation;
    std::ranges::copy(cables_astray(v), std::back_inserter(wiring_.surplus));
    for (std::size_t column = 0; column < row.size(); ++column) {
      const Vertex upper = block.upper[column];
      for (int i = row[column]; i < design[column]; ++i) wiring_.gaps.push_back({v, upper, popular});
      if (popular || row[column] <= design[column]) continue;
      const auto extra = static_cast<std::size_t>(row[column] - design[column]);
      for (const Channel c : conventions_.oddest_cables(v, upper, extra)) wiring_.surplus.push_back(c);
    }
  }

  const SwitchGraph& graph_;
  const Tiers& tiers_;
  const PortConventions& conventions_;
  const ChassisMap& chassis_;
  std::size_t level_;
  Miswiring& wiring_;
  const std::vector<TreeBlock>& blocks_;
  IdVector<Vertex, std::size_t> block_of_;
  IdVector<Vertex, std::size_t> column_of_;
  Votes<int> uplinks_;
};

}  // namespace

Miswiring compare_with_tree(const SwitchGraph& graph, const Tiers& tiers, const PortConventions& conventions) {
  Miswiring wiring;
  const std::size_t top = tiers.members.size() - 1;
  const auto is_global = [&](Channel c) {
    const Vertex a = graph.from(c);
    const Vertex b = graph.to(c);
    return !tiers.group.empty() && tiers.level(a) == top && tiers.level(b) == top && tiers.group[a] != tiers.group[b];
  };
  for (const Channel c : graph.channels()) {
    const auto near = std::pair(tiers.level(graph.from(c)), c);
    const auto far = std::pair(tiers.level(graph.to(c)), graph.reverse(c));
    if (near < far && near.first + 1 != far.first && !is_global(c)) wiring.surplus.push_back(c);
  }
  const ChassisMap chassis(graph);
  for (std::size_t level = 0; level < top; ++level)
    StageComparison(graph, tiers, conventions, chassis, level, wiring).compare();
  if (!tiers.group.empty())
    compare_degrees(graph, tiers.members[top], tiers.members[top], is_global, conventions, wiring);
  return wiring;
}

}  // namespace ibweave::topology
