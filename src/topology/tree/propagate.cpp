// Distance from the leaves is not the level. Whatever has no hosts below it is first reached from above: an empty leaf
// or line card, a whole empty pod, a line card with nothing but storage. So at each step the switches just reached are
// sorted into groups of twins, which have much the same neighbours, and each group is judged to stand above those
// neighbours or to hang below them. What lies beyond a group that hangs goes on downwards.
#include <algorithm>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "graph/disjoint_sets.h"
#include "support/assert.h"
#include "support/votes.h"
#include "topology/tree/level_steps.h"

namespace ibweave::topology {
namespace {

constexpr std::size_t kUnplaced = SIZE_MAX;

bool much_the_same(std::size_t shared, std::size_t of) { return 4 * shared >= 3 * of; }

/// Switches that are reached from much the same ones, all of one level.
struct Twins {
  std::vector<Vertex> members;  ///< the widest first
  bool hangs = false;
  bool joins_parts = false;     ///< nothing lower connects its neighbours
  bool is_fabric_card = false;  ///< in one chassis with the switches above the leaves, and the leaves are not
  bool adds_nothing = false;    ///< one lower switch has nearly all its neighbours
};

class LevelPropagation {
 public:
  LevelPropagation(const SwitchGraph& graph, const Neighbours& neighbours, const IdVector<Vertex, bool>& may_be_leaf,
                   const ChassisMap& chassis)
      : graph_(graph),
        neighbours_(neighbours),
        may_be_leaf_(may_be_leaf),
        chassis_(chassis),
        level_(neighbours.size(), kUnplaced),
        hangs_(neighbours.size()),
        is_new_(neighbours.size()),
        reached_from_(neighbours.size()),
        parts_(neighbours.size()),
        overlaps_(neighbours.size()) {}

  std::optional<LevelOf> run(std::vector<Vertex> step) && {
    IBWEAVE_ASSERT(!step.empty());
    for (const Vertex v : step) level_[v] = 0;
    leaf_uplinks_ = graph_.out(std::ranges::max(step, {}, [&](Vertex v) { return graph_.hosts(v).size(); })).size();
    std::size_t steps = 0;
    for (; !step.empty(); ++steps) {
      const std::vector<Vertex> next = reach_from(step);
      for (const Vertex v : next) is_new_[v] = true;
      std::map<std::size_t, std::vector<Vertex>> open;  // by the level that they are reached from
      for (const Vertex v : next) {
        if (!place_if_plain(v)) open[level_[reached_from_[v].front()]].push_back(v);
      }
      for (const auto& [level, switches] : open) place_in_groups(switches, level, step);
      for (const Vertex v : next) {
        is_new_[v] = false;
        for (const Vertex before : reached_from_[v]) parts_.unite(v, before);
      }
      step = next;
    }
    // Nothing in a tree is further from the leaves than up, down again, and one to the side.
    const std::size_t top = std::ranges::max(level_);
    return top != kUnplaced && steps <= 2 * top + 2 ? std::optional(std::move(level_)) : std::nullopt;
  }

 private:
  [[nodiscard]] std::size_t width(Vertex v) const { return reached_from_[v].size(); }

  void place(Vertex v, std::size_t level, bool hangs) {
    level_[v] = level;
    hangs_[v] = hangs;
  }

  std::vector<Vertex> reach_from(const std::vector<Vertex>& step) {
    std::vector<Vertex> next;
    for (const Vertex before : step) {
      for (const Vertex v : neighbours_[before]) {
        if (level_[v] != kUnplaced) continue;
        if (reached_from_[v].empty()) next.push_back(v);
        reached_from_[v].push_back(before);
      }
    }
    return next;
  }

  /// A few neighbours that hang lower than the rest may be misjudged, and must not drag a whole level down with them.
  void overlook_the_few(std::vector<Vertex>& before) const {
    const std::size_t top = level_[std::ranges::max(before, {}, [&](Vertex v) { return level_[v]; })];
    const auto is_lower = [&](Vertex v) { return level_[v] < top; };
    if (4 * std::ranges::count_if(before, is_lower) <= std::ssize(before)) std::erase_if(before, is_lower);
  }

  /// False if the switch could stand on either side of its neighbours.
  bool place_if_plain(Vertex v) {
    std::vector<Vertex>& before = reached_from_[v];
    overlook_the_few(before);
    const auto [low, high] = std::ranges::minmax(before, {}, [&](Vertex other) { return level_[other]; });
    if (level_[low] != level_[high]) {
      place(v, level_[low] + 1, true);
    } else if (level_[low] == 0) {
      place(v, 1, false);
    } else if (std::ranges::all_of(before, [&](Vertex other) { return hangs_[other]; })) {
      place(v, level_[low] - 1, true);
    }
    return level_[v] != kUnplaced;
  }

  void place_in_groups(std::vector<Vertex> open, std::size_t level, const std::vector<Vertex>& step) {
    std::ranges::stable_sort(open, std::greater(), [&](Vertex v) { return width(v); });
    std::vector<Twins> groups = find_twins(open);
    for (Twins& twins : groups) compare_with_lower(twins, level);
    hang_the_outnumbered(groups, level);
    const bool is_level = make_a_level(groups, level, step);
    for (const Twins& twins : groups) {
      const bool hangs = twins.hangs || !(twins.joins_parts || twins.is_fabric_card || is_level || carries_much(twins));
      for (const Vertex v : twins.members) place(v, hangs ? level - 1 : level + 1, hangs);
    }
  }

  /// Twins have much the same neighbours, or else much the same placed ones and about as many others.
  std::vector<Twins> find_twins(const std::vector<Vertex>& open) {
    IdVector<Vertex, bool> is_free(level_.size());
    for (const Vertex v : open) is_free[v] = true;
    std::vector<Twins> groups;
    for (const Vertex first : open) {
      if (!is_free[first]) continue;
      std::vector<Vertex>& members = groups.emplace_back().members;
      const auto gather = [&](const std::vector<Vertex>& set, auto&& fits) {
        for (const Vertex v : overlaps_.count(set, neighbours_)) {
          if (!is_free[v] || !much_the_same(overlaps_[v], set.size())) continue;
          if (may_be_leaf_[v] != may_be_leaf_[first] || !fits(v)) continue;
          is_free[v] = false;
          members.push_back(v);
        }
      };
      gather(reached_from_[first], [&](Vertex v) { return lead_as_far(v, first); });
      gather(neighbours_[first], [&](Vertex v) { return much_the_same(overlaps_[v], neighbours_[v].size()); });
      std::ranges::stable_sort(members, std::greater(), [&](Vertex v) { return width(v); });
    }
    return groups;
  }

  [[nodiscard]] std::size_t ways_on(Vertex v) const { return neighbours_[v].size() - width(v); }
  [[nodiscard]] bool leads_on(Vertex v) const {
    return ways_on(v) >= std::min<std::size_t>(2, width(v)) && 8 * ways_on(v) >= neighbours_[v].size();
  }

  [[nodiscard]] bool lead_as_far(Vertex a, Vertex b) const {
    const auto [few, many] = std::minmax({ways_on(a), ways_on(b)});
    return 3 * few + 3 >= 2 * many;
  }

  /// The neighbours of `v`, less any small switches that hang on the leaves.
  [[nodiscard]] std::size_t breadth(Vertex v) const {
    return static_cast<std::size_t>(std::ranges::count_if(neighbours_[v], [&](Vertex next) {
      const bool may_hang = level_[next] == 1 || (level_[next] != 0 && neighbours_[next].size() == 1);
      return !may_hang || !may_be_leaf_[next] || !is_full_of_hosts(graph_, next);
    }));
  }

  /// The twins of a lower switch are more of its kind, as an empty line card is. But fabric cards are often only a
  /// little wider than the leaves, and where they are no wider, only the chassis tells them from empty leaves.
  void compare_with_lower(Twins& twins, std::size_t level) {
    const Vertex first = twins.members.front();
    const std::vector<Vertex>& before = reached_from_[first];
    twins.joins_parts =
        std::ranges::any_of(before, [&](Vertex v) { return parts_.find(v) != parts_.find(before.front()); });
    const auto is_in_its_chassis = [&](Vertex v) { return chassis_.joins(first, v); };
    twins.is_fabric_card = level == 1 && graph_.hosts(first).empty() && std::ranges::all_of(before, is_in_its_chassis);
    bool has_lower_twin = false;
    std::size_t widest_lower = 0;
    for (const Vertex lower : overlaps_.count(before, neighbours_)) {
      if (level_[lower] != level - 1 || is_new_[lower]) continue;
      if (is_in_its_chassis(lower)) twins.is_fabric_card = false;
      if (2 * overlaps_[lower] <= before.size()) continue;
      widest_lower = std::max(widest_lower, breadth(lower));
      if (!much_the_same(overlaps_[lower], before.size())) continue;
      twins.adds_nothing = true;
      const auto ways_up = std::ranges::count_if(neighbours_[lower], [&](Vertex v) { return level_[v] == level; });
      has_lower_twin |= much_the_same(overlaps_[lower], static_cast<std::size_t>(ways_up));
    }
    const Vertex middle = twins.members[twins.members.size() / 2];
    const bool is_wider =
        level == 1 && breadth(middle) > widest_lower && (twins.members.size() >= 3 || leads_on(middle));
    const bool is_leaf = may_be_leaf_[first] && (!twins.joins_parts || is_full_of_hosts(graph_, first));
    const bool is_needed = twins.is_fabric_card || (twins.joins_parts && twins.members.size() > 1);
    twins.hangs = is_leaf || (has_lower_twin && !is_wider && !is_needed);
  }

  /// Whether a group that is outnumbered is more likely some of the larger one, with cables lost or misplaced.
  [[nodiscard]] bool is_damaged(const Twins& twins, const Votes<const Twins*>& larger, std::size_t level) const {
    const Vertex first = twins.members.front();
    const Vertex model = larger.winner()->members.front();
    if (may_be_leaf_[first]) return false;
    const auto [few, many] = std::minmax({graph_.out(first).size(), leaf_uplinks_});
    const bool is_cabled_like_a_leaf = level == 1 && much_the_same(few, many);
    const bool is_no_leaf = twins.joins_parts || (!is_cabled_like_a_leaf && larger.agree(3, 4));
    if (2 * width(first) >= width(model) && is_no_leaf) return true;
    const bool works_like_them = leads_on(first) && lead_as_far(first, model);
    return larger.agree(1, 1) && (twins.joins_parts || level > 1 || works_like_them);
  }

  /// A loosely cabled leaf without hosts has no twin below. It is known by the line cards that it is cabled to, most of
  /// whose other neighbours are one large group.
  void hang_the_outnumbered(std::vector<Twins>& groups, std::size_t level) const {
    std::map<Vertex, Votes<const Twins*>> groups_at;
    for (const Twins& twins : groups) {
      if (twins.hangs) continue;
      for (const Vertex v : twins.members) {
        for (const Vertex before : reached_from_[v]) groups_at[before].add(&twins);
      }
    }
    const auto cables = [&](const Twins& twins) { return twins.members.size() * width(twins.members.front()); };
    for (Twins& twins : groups) {
      if (twins.hangs) continue;
      const std::vector<Vertex>& before = reached_from_[twins.members.front()];
      Votes<const Twins*> larger;
      for (const Vertex v : before) {
        const Votes<const Twins*>& ways = groups_at.at(v);
        if (ways.agree(1, 2) && cables(*ways.winner()) >= 2 * cables(twins)) larger.add(ways.winner());
      }
      twins.hangs = 2 * larger.total() > before.size() && !twins.is_fabric_card && !is_damaged(twins, larger, level);
    }
  }

  /// Whether the group adds paths, with a fair share of what enters the switches below it.
  [[nodiscard]] bool carries_much(const Twins& twins) const {
    const std::vector<Vertex>& before = reached_from_[twins.members.front()];
    std::size_t ways_down = 0;
    for (const Vertex v : before) ways_down += width(v);
    return !twins.adds_nothing && twins.members.size() > 1 && 4 * twins.members.size() * before.size() >= ways_down;
  }

  /// Whether the groups that do not hang stand on most of `level`. Those that add no paths must at least add a fair
  /// number of cables, as a spare top level does.
  [[nodiscard]] bool make_a_level(const std::vector<Twins>& groups, std::size_t level,
                                  const std::vector<Vertex>& step) const {
    IdVector<Vertex, bool> is_covered(level_.size());
    std::size_t ways_up = 0;
    bool adds_paths = false;
    for (const Twins& twins : groups) {
      if (twins.hangs) continue;
      adds_paths |= !twins.adds_nothing;
      for (const Vertex v : twins.members) {
        ways_up += graph_.out(v).size();
        for (const Vertex before : reached_from_[v]) is_covered[before] = true;
      }
    }
    Votes<bool> covered;
    std::size_t ways_down = 0;
    for (const Vertex v : step) {
      if (level_[v] != level) continue;
      covered.add(is_covered[v]);
      ways_down += width(v);
    }
    return 2 * covered.count(true) > covered.total() && (adds_paths || 4 * ways_up >= ways_down);
  }

  const SwitchGraph& graph_;
  const Neighbours& neighbours_;
  const IdVector<Vertex, bool>& may_be_leaf_;
  const ChassisMap& chassis_;
  LevelOf level_;
  IdVector<Vertex, bool> hangs_;   // reached from above
  IdVector<Vertex, bool> is_new_;  // reached in this step
  Neighbours reached_from_;
  DisjointSets<Vertex> parts_;  // of the switches placed in earlier steps
  Overlaps overlaps_;
  std::size_t leaf_uplinks_ = 0;
};

}  // namespace

std::optional<LevelOf> propagate_levels(const SwitchGraph& graph, const Neighbours& neighbours,
                                        const IdVector<Vertex, bool>& may_be_leaf, const ChassisMap& chassis,
                                        std::span<const Vertex> leaves) {
  return LevelPropagation(graph, neighbours, may_be_leaf, chassis).run({leaves.begin(), leaves.end()});
}

}  // namespace ibweave::topology
