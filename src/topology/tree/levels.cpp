#include "topology/levels.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <vector>

#include "support/assert.h"
#include "topology/tree/level_steps.h"

namespace ibweave::topology {
namespace {

constexpr std::size_t kMostLevels = 8;  // twice what is built; a graph that needs more is no tree

/// Levels, and what speaks against them.
struct Levelling {
  Levels levels;
  std::size_t leaf_channels = 0;
  std::size_t channels_between_leaves = 0;
  std::size_t cables_between_trees = 0;
  std::size_t odd_hosts = 0;          ///< above the leaves, where they are not expected
  std::size_t hosts_on_the_side = 0;  ///< those of them on side switches, which count twice
  std::size_t hosts_on_top = 0;
  /// Two hosts in five are odd, many cables are mistakes, or one is inside a chassis.
  bool is_far_fetched = false;

  /// Cables between the tops of trees are how clusters are joined. Any other misfit is a mistake.
  [[nodiscard]] std::size_t mistakes() const { return levels.misfit_cables() - cables_between_trees; }

  /// Lower is likelier.
  [[nodiscard]] std::pair<bool, std::size_t> oddity() const {
    return {is_far_fetched, odd_hosts + hosts_on_the_side + cables_between_trees + 3 * mistakes()};
  }
};

/// Renumbers the levels so that none is empty.
std::size_t close_gaps(LevelOf& level_of) {
  std::vector<std::size_t> used(level_of.begin(), level_of.end());
  std::ranges::sort(used);
  used.erase(std::unique(used.begin(), used.end()), used.end());
  for (std::size_t& level : level_of) level = static_cast<std::size_t>(std::ranges::find(used, level) - used.begin());
  return used.size();
}

/// A summit that is far narrower than others of its level, and has hosts of its own or a single neighbour.
IdVector<Vertex, bool> find_side_switches(const SwitchGraph& graph, const Levels& levels) {
  const Neighbours below =
      neighbours_where(graph, [&](Channel c) { return levels.of[graph.to(c)] < levels.of[graph.from(c)]; });
  std::vector<std::size_t> widest(levels.count);
  IdVector<Vertex, bool> is_summit(graph.vertices().size(), true);
  for (const Vertex v : graph.vertices()) {
    widest[levels.of[v]] = std::max(widest[levels.of[v]], below[v].size());
    for (const Vertex lower : below[v]) is_summit[lower] = false;
  }
  IdVector<Vertex, bool> side;
  for (const Vertex v : graph.vertices()) {
    const bool is_narrow = levels.of[v] > 0 && 2 * below[v].size() < widest[levels.of[v]];
    side.add(is_summit[v] && is_narrow && (is_full_of_hosts(graph, v) || below[v].size() == 1));
  }
  return side;
}

std::size_t count_cables_between_trees(const SwitchGraph& graph, const Levels& levels) {
  const Parts tree = parts_between(graph, levels, 0, levels.count - 1);
  std::size_t count = 0;
  for (const Channel c : graph.channels()) {
    const Vertex a = graph.from(c);
    const Vertex b = graph.to(c);
    count += levels.of[a] > 0 && levels.of[a] == levels.of[b] && tree[a] < tree[b] ? 1U : 0U;
  }
  return count;
}

/// Hosts above the leaves are no oddity on a director's line card, or on a switch that hangs on one leaf, as in a blade
/// enclosure.
bool is_meant_for_hosts(const SwitchGraph& graph, const ChassisMap& chassis, const Levels& levels, Vertex v) {
  bool is_line_card = false;
  bool has_one_neighbour = true;
  for (const Channel c : graph.out(v)) {
    is_line_card |= levels.of[graph.to(c)] > levels.of[v] && chassis.joins(v, graph.to(c));
    has_one_neighbour &= graph.to(c) == graph.to(graph.out(v)[0]);
  }
  return levels.of[v] == 1 && (is_line_card || (has_one_neighbour && levels.is_on_the_side[v]));
}

void count_misfit_cables(const SwitchGraph& graph, const ChassisMap& chassis, Levelling& result) {
  Levels& levels = result.levels;
  for (const Channel c : graph.channels()) {
    const std::size_t level = levels.of[graph.from(c)];
    const std::size_t there = levels.of[graph.to(c)];
    levels.skipping_cables += there > level + 1 ? 1U : 0U;
    if (there != level || graph.to(c) < graph.from(c)) continue;
    ++levels.sideways_cables;
    result.is_far_fetched = result.is_far_fetched || (level > 0 && chassis.joins(graph.from(c), graph.to(c)));
    result.channels_between_leaves += level == 0 ? 2U : 0U;
  }
  if (levels.sideways_cables > 0) result.cables_between_trees = count_cables_between_trees(graph, levels);
}

Levelling assess(const SwitchGraph& graph, const ChassisMap& chassis, LevelOf level_of) {
  Levelling result{{std::move(level_of)}};
  Levels& levels = result.levels;
  levels.count = close_gaps(levels.of);
  levels.is_on_the_side = find_side_switches(graph, levels);
  for (const Vertex v : graph.vertices()) {
    const std::size_t level = levels.of[v];
    const std::size_t hosts = graph.hosts(v).size();
    levels.hosts_above_leaves += level > 0 ? hosts : 0;
    if (level > 0 && hosts > 0 && !is_meant_for_hosts(graph, chassis, levels, v)) {
      result.odd_hosts += hosts;
      result.hosts_on_the_side += levels.is_on_the_side[v] ? hosts : 0;
    }
    result.hosts_on_top += levels.is_root(v) ? hosts : 0;
    result.leaf_channels += level == 0 ? graph.out(v).size() : 0;
  }
  count_misfit_cables(graph, chassis, result);
  result.is_far_fetched |=
      5 * result.odd_hosts > 2 * graph.host_count() || 32 * result.mistakes() > graph.channels().size();
  return result;
}

/// Whether what is irregular is the exception. Under directors it need not be: half the hosts may be on line cards.
bool is_tree(const SwitchGraph& graph, const Levelling& levelling) {
  const Levels& levels = levelling.levels;
  const std::size_t hosts = graph.host_count();
  const bool is_small_mishap = levels.misfit_cables() <= 2 && levels.hosts_above_leaves == 0;
  const bool leaves_are_apart = 4 * levelling.channels_between_leaves <= levelling.leaf_channels || is_small_mishap;
  const bool is_under_directors =
      levels.count >= 3 && levelling.hosts_on_top == 0 && 32 * levels.misfit_cables() <= graph.channels().size();
  return levels.count >= 2 && levels.count <= kMostLevels && leaves_are_apart &&
         4 * levels.hosts_above_leaves <= 3 * hosts && (4 * levelling.odd_hosts <= hosts || is_under_directors);
}

/// Any graph with hosts on few of its switches can be levelled by the distance from them. But its leaves are then much
/// further apart than up and down again, even across joined clusters. Or else many of its cables fit no level, and its
/// leaves hardly share spines, which those of a dragonfly+ with an empty group do.
bool only_mimics_a_tree(const SwitchGraph& graph, const Levelling& levelling) {
  const Levels& levels = levelling.levels;
  const Vertex leaf(static_cast<std::size_t>(std::ranges::find(levels.of, 0U) - levels.of.begin()));
  if (std::ranges::max(hops_from(graph, std::span(&leaf, 1))) > 6 * (levels.count - 1) + 2) return true;
  const auto spines = static_cast<std::size_t>(std::ranges::count(levels.of, 1U));
  return levels.count >= 3 && levelling.mistakes() > std::max<std::size_t>(16, graph.channels().size() / 16) &&
         levelling.leaf_channels - levelling.channels_between_leaves < 2 * spines;
}

/// Keeps the least odd of the levellings that make a tree.
class LevelSearch {
 public:
  explicit LevelSearch(const SwitchGraph& graph)
      : graph_(graph), neighbours_(all_neighbours(graph)), may_be_leaf_(find_possible_leaves(graph)), chassis_(graph) {
    for (const Vertex v : graph.vertices()) {
      if (may_be_leaf_[v]) candidates_.push_back(v);
    }
  }

  std::optional<Levels> run() && {
    if (const std::optional parity = find_parity(graph_)) try_without_sideways_cables(*parity);
    if (!is_decided()) try_by_hosts_alone();
    if (!best_ || best_->mistakes() > std::max<std::size_t>(4, graph_.channels().size() / 16)) go_by_distance();
    return best_ && !only_mimics_a_tree(graph_, *best_) ? std::optional(std::move(best_->levels)) : std::nullopt;
  }

 private:
  /// No misfit cable, and not many odd hosts.
  [[nodiscard]] bool is_decided() const {
    return best_ && best_->levels.misfit_cables() == 0 && 8 * best_->odd_hosts <= graph_.host_count();
  }

  void enter(LevelOf level_of) {
    Levelling levelling = assess(graph_, chassis_, std::move(level_of));
    if (is_tree(graph_, levelling) && (!best_ || levelling.oddity() < best_->oddity())) best_ = std::move(levelling);
  }

  /// Enters the levels once refined, and as they were, which wins only if it is less odd. Returns the refined ones.
  LevelOf enter_and_refine(LevelOf level_of) {
    LevelOf refined = level_of;
    if (refine_levels(graph_, neighbours_, refined)) enter(refined);
    enter(std::move(level_of));
    return refined;
  }

  /// The leaves are all of one parity, most likely that with more hosts.
  void try_without_sideways_cables(const Parity& parity) {
    const Neighbours opposite =
        neighbours_where(graph_, [&](Channel c) { return parity[graph_.from(c)] != parity[graph_.to(c)]; });
    std::array<std::vector<Vertex>, 2> sides;
    std::array<std::size_t, 2> hosts{};
    for (const Vertex v : candidates_) {
      sides[parity[v] > 0 ? 1 : 0].push_back(v);
      hosts[parity[v] > 0 ? 1 : 0] += graph_.hosts(v).size();
    }
    if (hosts[1] > hosts[0]) std::swap(sides[0], sides[1]);
    for (const std::vector<Vertex>& side : sides) {
      if (side.empty() || is_decided()) continue;
      const std::vector<Vertex> leaves = typical_leaves(graph_, neighbours_, side);
      if (std::optional levels = propagate_levels(graph_, opposite, may_be_leaf_, chassis_, leaves)) {
        enter_and_refine(std::move(*levels));
      }
    }
  }

  /// Clusters that are joined at their spines have leaves of both parities. Line cards with storage pass for leaves
  /// here, until refining puts them right.
  void try_by_hosts_alone() {
    std::vector<Vertex> leaves = candidates_;
    std::erase_if(leaves, [&](Vertex v) { return !is_full_of_hosts(graph_, v); });
    try_from(leaves);
    if (leaves != candidates_) try_from(candidates_);
  }

  void try_from(std::vector<Vertex> leaves) {
    for (int attempt = 0; attempt < 2 && !leaves.empty(); ++attempt) {
      std::optional propagated = propagate_levels(graph_, neighbours_, may_be_leaf_, chassis_, leaves);
      if (!propagated) return;
      const LevelOf refined = enter_and_refine(std::move(*propagated));
      if (std::erase_if(leaves, [&](Vertex v) { return refined[v] > 0; }) == 0) return;
    }
  }

  /// Where no design is found, or one cable in eight is out of place in it, shortest paths follow the distance from
  /// hosts.
  void go_by_distance() {
    std::vector<Vertex> homes = graph_.vertices().to_vector();
    std::erase_if(homes, [&](Vertex v) { return graph_.hosts(v).empty(); });
    LevelOf level_of;
    for (const std::uint32_t hops : hops_from(graph_, homes)) level_of.add(hops);
    best_.reset();
    enter(std::move(level_of));
  }

  const SwitchGraph& graph_;
  Neighbours neighbours_;
  IdVector<Vertex, bool> may_be_leaf_;
  ChassisMap chassis_;
  std::vector<Vertex> candidates_;
  std::optional<Levelling> best_;
};

/// The bundles of parallel cables that leave a switch, by direction, size and the rate of each cable.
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
  if (graph.host_count() == 0 || graph.channels().empty()) return std::nullopt;
  return LevelSearch(graph).run();
}

std::optional<Levels> levels_below(const SwitchGraph& graph, std::span<const Vertex> roots) {
  if (graph.host_count() == 0) return std::nullopt;
  const IdVector<Vertex, std::uint32_t> depth = hops_from(graph, roots);
  IBWEAVE_ASSERT(std::ranges::max(depth) != kUnreached);
  std::vector<std::size_t> hosts_at(graph.vertices().size());
  for (const Vertex v : graph.vertices()) hosts_at[depth[v]] += graph.hosts(v).size();
  const auto leaf_depth = static_cast<std::size_t>(std::ranges::max_element(hosts_at) - hosts_at.begin());
  LevelOf level_of;
  for (const std::size_t d : depth) level_of.add(d > leaf_depth ? d - leaf_depth : leaf_depth - d);
  Levelling levelling = assess(graph, ChassisMap(graph), std::move(level_of));
  return is_tree(graph, levelling) ? std::optional(std::move(levelling.levels)) : std::nullopt;
}

Parts parts_between(const SwitchGraph& graph, const Levels& levels, std::size_t low, std::size_t high) {
  const bool top_is_meshed =
      2 * levels.sideways_cables >= static_cast<std::size_t>(std::ranges::count(levels.of, levels.count - 1));
  return parts_where(graph, [&](Channel c) {
    const std::size_t near = levels.of[graph.from(c)];
    const std::size_t far = levels.of[graph.to(c)];
    return low <= near && far <= high &&
           (near == far ? top_is_meshed && low > 0 && far + 1 == levels.count : near < far);
  });
}

bool is_evenly_wired(const SwitchGraph& graph, const Levels& levels) {
  if (levels.misfit_cables() > 0 || levels.hosts_above_leaves > 0) return false;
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

}  // namespace ibweave::topology
