#include "engines/tree/tree_engine.h"

#include <algorithm>

#include <fmt/core.h>

#include "engines/tree/d_mod_k.h"
#include "engines/tree/entry_rerouter.h"
#include "engines/tree/relief.h"
#include "engines/tuning.h"
#include "support/parallel.h"
#include "support/text.h"

namespace ibweave::engines {
namespace {

bool has_equal_leaves(const SwitchGraph& graph, const topology::Levels& levels, const TreeLayout& layout) {
  const auto leaves = static_cast<std::size_t>(std::ranges::count(levels.of, 0));
  const std::size_t fullest = graph.hosts(layout.runs.front().home).size();
  const auto is_full = [&](const TreeLayout::Run& run) { return graph.hosts(run.home).size() == fullest; };
  // Hosts that do not divide evenly among the uplinks leave something to balance.
  return layout.runs.size() == leaves && std::ranges::all_of(layout.runs, is_full) &&
         (fullest % graph.out(layout.runs.front().home).size() == 0 ||
          fullest < graph.out(layout.runs.front().home).size());
}

/// Whether the rule against loops, or the lack of a common ancestor, bends more than a few routes.
bool has_detours(const SwitchGraph& graph, const TreeLayout& layout, const AllowedHops& allowed) {
  std::size_t bent = 0;
  std::size_t all = 0;
  for (std::size_t column = 0; column < layout.host_switches;
       column += 1 + layout.host_switches / tuning::kHomesSampled) {
    const IdVector<Vertex, std::uint32_t> shortest = hops_from(graph, std::span(layout.switches).subspan(column, 1));
    for (const Vertex v : graph.vertices()) {
      const bool longer = allowed.hops(v)[column] > std::min<std::size_t>(shortest[v], 2 * (layout.stride.size() - 1));
      all += graph.hosts(v).size();
      bent += longer ? graph.hosts(v).size() : 0;
    }
  }
  return tuning::kRoutesPerDetour * bent > all;
}

/// Routes to the first LIDs of the first class.
struct TreeCandidate {
  Balancer balancer;
  Quality quality;
};

struct LeafRounds {
  ForwardingTables tables;
  std::vector<EndpointId> host_order;
  std::string method;
  Quality quality;
};

/// What follows from a tree's wiring and its ranks.
struct TreeSurvey {
  TreeLayout layout;
  std::vector<Padding> paddings;
  std::optional<SwitchOrder> order;
  bool is_evenly_wired = false;
};

/// The steadiest first. One that differs little from it, or that leaves too much empty, is not worth trying.
std::vector<Padding> paddings_to_try(const SwitchGraph& graph, const Demand& demand, std::span<const EndpointId> ranks,
                                     TreeLayout& layout) {
  std::vector<Padding> paddings;
  double empty_before = 0;
  for (const Padding padding : {Padding::kAll, Padding::kPods, Padding::kNone}) {
    number_hosts(graph, demand, ranks, padding, layout);
    const double empty = static_cast<double>(layout.hosts.size() - ranks.size()) /
                         static_cast<double>(std::max<std::size_t>(1, layout.hosts.size()));
    if (empty > tuning::kMostPadding || (!paddings.empty() && empty_before - empty < tuning::kSlightPadding)) continue;
    paddings.push_back(padding);
    empty_before = empty;
    if (empty < tuning::kSlightPadding) break;
  }
  return paddings;
}

/// On a whole tree this is a third of all work, so its two halves run at once.
TreeSurvey survey_tree(const SwitchGraph& graph, const topology::Levels& levels, const Demand& demand,
                       std::span<const EndpointId> ranks) {
  TreeSurvey survey;
  parallel_for(2, [&](std::size_t half) {
    if (half == 0) {
      survey.layout = lay_out(graph, levels, ranks);
      survey.paddings = paddings_to_try(graph, demand, ranks, survey.layout);
    } else {
      survey.order = order_switches(graph, levels);
      survey.is_evenly_wired = topology::is_evenly_wired(graph, levels);
    }
  });
  return survey;
}

class TreeEngine {
 public:
  TreeEngine(const SwitchGraph& graph, const topology::Levels& levels, const Demand& demand, const TreeOptions& options,
             const Control& control, ForwardingTables& tables)
      : graph_(graph),
        levels_(levels),
        demand_(demand),
        options_(options),
        preset_(tuning::preset(options.effort)),
        control_(control),
        tables_(tables),
        survey_(survey_tree(graph, levels, demand, options.hosts)),
        allowed_(graph, order_, layout_.switches) {}

  std::optional<TreeRouting> run() {
    if (!allowed_.complete()) return std::nullopt;
    const std::vector<Padding>& paddings = survey_.paddings;
    const bool is_whole = write_formula(paddings.front()) && survey_.is_evenly_wired;
    const bool detours = has_detours(graph_, layout_, allowed_);
    TreeRouting result{{layout_.hosts, order_.tree, "closed form (D-mod-K), since the tree is whole"}};
    const bool is_ideal = is_whole && !detours && demand_.is_uniform() && has_equal_leaves(graph_, levels_, layout_);
    if (paddings.size() > 1) choose_padding(paddings);
    result.host_order = layout_.hosts;
    const bool suits_ranks = formula_suits_ranks();
    if (is_ideal && suits_ranks) {
      const Vertex leaf = layout_.runs.front().home;
      result.is_ideal = graph_.hosts(leaf).size() >= graph_.out(leaf).size();
      return result;
    }

    const std::optional<LeafRounds> rounds = try_leaf_rounds();
    Relief relief(rule_, options_.hosts, 0, tables_);
    const bool is_regular = demand_.is_uniform() && suits_ranks && relief.excess() <= preset_.regular_excess;
    std::optional<TreeCandidate> best;
    if (is_regular) {
      result.method = relieve(relief);
      result.has_hot_spot = relief.loads().imbalance() > tuning::kHotSpot;
    } else {
      best = reroute(relief, result);
      result.has_hot_spot = best->balancer.loads().imbalance() > tuning::kHotSpot;
    }
    if (rounds && advantage(rounds->quality, measure(graph_, tables_, options_.ranks)) > 0) {
      copy_rows(rounds->tables);
      result.method = rounds->method;
      result.host_order = rounds->host_order;
      best.reset();
    }
    if (detours || result.has_hot_spot) result.to_beat = best ? best->quality : read_tables().quality;
    route_further_lids(is_regular);
    return result;
  }

 private:
  [[nodiscard]] std::vector<EndpointId> numbered_hosts() const {
    std::vector<EndpointId> numbered = layout_.hosts;
    std::erase(numbered, EndpointId());
    return numbered;
  }
  [[nodiscard]] bool numbers_follow_ranks() const { return std::ranges::equal(numbered_hosts(), options_.ranks); }

  /// The formula with a new round at each leaf, as in OpenSM's ftree, relieved only of what damage adds. Where hosts do
  /// not divide evenly among the uplinks, it loads those unevenly, but can gain more than that in shifts. With uplinks
  /// to spare, that takes ranks that go from leaf to leaf, as on rails.
  [[nodiscard]] std::optional<LeafRounds> try_leaf_rounds() const {
    if (!demand_.is_uniform() || layout_.stride.size() < 2) return {};
    TreeLayout layout = layout_;
    number_hosts(graph_, demand_, options_.hosts, Padding::kLeaves, layout);
    const double slack = static_cast<double>(layout.hosts.size()) / static_cast<double>(layout_.hosts.size());
    const bool has_spare_uplinks = layout_.hosts.size() <= layout_.runs.size() * layout_.stride[1];
    if (slack < 1 + tuning::kSlightPadding || slack > tuning::kMostLeafRounds ||
        (has_spare_uplinks && numbers_follow_ranks()))
      return {};
    ForwardingTables tables = tables_;
    write_d_mod_k(graph_, levels_, layout, allowed_, tables);
    Relief relief(rule_, options_.hosts, 0, tables, Overload::kAnywhere, slack);
    if (relief.excess() > preset_.regular_excess + tuning::kSlightPadding) return {};
    std::string method = relieve(relief);
    const Quality quality = measure(graph_, tables, options_.ranks);
    return LeafRounds{std::move(tables), std::move(layout.hosts), std::move(method), quality};
  }

  void copy_rows(const ForwardingTables& from) {
    for (const Vertex v : graph_.vertices())
      std::ranges::copy(from.row(graph_.switch_of(v)), tables_.row(graph_.switch_of(v)).begin());
  }

  [[nodiscard]] bool can_price_shifts() const {
    return options_.ranks.size() >= 2 && options_.ranks.size() * graph_.channels().size() <= preset_.shift_bytes;
  }

  /// Whether shifts in the order of the ranks get nearly what they would in the formula's own, or nothing can be done.
  /// Some of the hosts may get far more than all do, so those are held to the full rate.
  [[nodiscard]] bool formula_suits_ranks() const {
    if (can_price_shifts() && options_.ranks.size() < graph_.host_count())
      return shift_bandwidth(graph_, read_tables().balancer, options_.ranks) >= tuning::kNearlyAllShifts;
    if (!can_price_shifts() || numbers_follow_ranks()) return true;
    const TreeCandidate formula = read_tables();
    return *formula.quality.shifts >=
           tuning::kNearlyAllShifts * shift_bandwidth(graph_, formula.balancer, numbered_hosts());
  }

  bool write_formula(Padding padding) {
    number_hosts(graph_, demand_, options_.hosts, padding, layout_);
    return write_d_mod_k(graph_, levels_, layout_, allowed_, tables_);
  }

  [[nodiscard]] TreeCandidate judged(Balancer balancer) const {
    Quality quality = measure(graph_, balancer);
    quality.shifts = shift_bandwidth(graph_, balancer, options_.ranks);
    return {std::move(balancer), quality};
  }

  [[nodiscard]] TreeCandidate read_tables() const {
    DestinationTrees trees(graph_, demand_.destinations(0, 0));
    trees.copy_from(tables_);
    return judged(Balancer(graph_, demand_, std::move(trees)));
  }

  /// The tables must hold the first padding's routes, and are left with the best one's.
  void choose_padding(std::span<const Padding> paddings) {
    Quality best = read_tables().quality;
    Padding chosen = paddings.front();
    for (const Padding padding : paddings.subspan(1)) {
      write_formula(padding);
      Quality other = read_tables().quality;
      other.busiest = best.busiest;  // which will be relieved
      if (advantage(other, best) <= tuning::kWorthUnsteadiness) continue;
      best = other;
      chosen = padding;
    }
    if (chosen != paddings.back()) write_formula(chosen);
  }

  [[nodiscard]] std::vector<EndpointId> ranks_first() const {
    IdVector<EndpointId, bool> has_rank(graph_.fabric().endpoints().size());
    for (const EndpointId host : options_.ranks) has_rank[host] = true;
    std::vector<EndpointId> order(options_.ranks.begin(), options_.ranks.end());
    std::ranges::remove_copy_if(options_.hosts, std::back_inserter(order),
                                [&](EndpointId host) { return bool{has_rank[host]}; });
    return order;
  }

  /// Returns the method.
  std::string relieve(Relief& relief) const {
    return fmt::format("closed form (D-mod-K) for the whole tree, with {} moved off overloaded links",
                       counted(relief.run(preset_.relief_passes, control_), "entry"));
  }

  /// Returns the number of passes.
  std::size_t make_passes(TreeCandidate& candidate, double excess) const {
    for (std::size_t pass = 0; excess > tuning::kHopelessExcess && pass < tuning::kQuickPasses; ++pass)
      candidate.balancer.pass(entry_rerouters(rule_, Placement::kAllAtOnce), control_);
    if (can_price_shifts()) candidate.balancer.count_shifts(options_.ranks);
    const std::size_t most = preset_.tree.count(graph_.host_count(), graph_.channels().size());
    std::size_t passes = 0;
    for (double gain = 1; passes < most && gain > preset_.tree.settled;) {
      const std::size_t judged_at = std::min(most, passes + tuning::kPassesPerJudgement);
      for (; passes < judged_at; ++passes) candidate.balancer.pass(entry_rerouters(rule_), control_);
      Quality before = candidate.quality;
      candidate = judged(std::move(candidate.balancer));
      before.busiest = candidate.quality.busiest;  // which will be relieved
      if (demand_.is_uniform()) gain = advantage(candidate.quality, before);
    }
    return passes;
  }

  /// Reroutes all of the formula's routes, which the tables and `relief` must hold. The result is in the tables too.
  TreeCandidate reroute(Relief& relief, TreeRouting& result) {
    TreeCandidate best = read_tables();
    std::optional<TreeCandidate> steady;
    if (demand_.is_uniform()) {
      result.method = relief.excess() <= tuning::kHopelessExcess ? relieve(relief) : "closed form (D-mod-K)";
      steady = read_tables();
    }
    const std::size_t passes = make_passes(best, relief.excess());
    best.balancer.trees().copy_to(tables_);
    if (steady &&
        Relief(rule_, options_.hosts, 0, tables_, Overload::kAtThePeak).run(preset_.relief_passes, control_) > 0) {
      if (TreeCandidate relieved = read_tables(); advantage(relieved.quality, best.quality) > 0)
        best = std::move(relieved);
    }
    const std::string_view aim = demand_.is_uniform() ? "load" : "the given traffic";
    if (steady && advantage(best.quality, steady->quality) <= tuning::kWorthUnsteadiness) {
      best = std::move(*steady);
    } else if (can_price_shifts()) {
      result.host_order = ranks_first();
      result.method = fmt::format("closed form (D-mod-K), then {} of rerouting for {} and for the ranks' shifts",
                                  counted(passes, "pass"), aim);
    } else {
      result.method = fmt::format("closed form (D-mod-K), then {} of rerouting for {}{}", counted(passes, "pass"), aim,
                                  options_.ranks.size() < 2 ? "" : ", but at this size and effort not for shifts");
    }
    best.balancer.trees().copy_to(tables_);
    return best;
  }

  /// And the other classes. Relief does not keep a host's LIDs apart, so it serves only where rerouting is too slow.
  void route_further_lids(bool is_regular) {
    const std::size_t lids = std::size_t{1} << graph_.fabric().max_lmc();
    if (lids == 1 && demand_.classes().size() <= 1) return;
    if (is_regular && graph_.host_count() * graph_.channels().size() > preset_.tree.work) {
      for (std::size_t offset = 1; offset < lids; ++offset)
        Relief(rule_, options_.hosts, offset, tables_).run(preset_.relief_passes, control_);
      return;
    }
    DestinationTrees first(graph_, demand_.destinations(0, 0));
    first.copy_from(tables_);
    write_host_routes(graph_, demand_, std::move(first), entry_rerouters(rule_), tuning::kFurtherLidPasses, control_,
                      tables_);
  }

  const SwitchGraph& graph_;
  const topology::Levels& levels_;
  const Demand& demand_;
  const TreeOptions& options_;
  const tuning::Preset& preset_;
  const Control& control_;
  ForwardingTables& tables_;
  TreeSurvey survey_;
  TreeLayout& layout_ = survey_.layout;
  const SwitchOrder& order_ = *survey_.order;
  AllowedHops allowed_;
  UpDownRule rule_{graph_, levels_, order_, allowed_};
};

}  // namespace

std::optional<TreeRouting> route_tree(const SwitchGraph& graph, const topology::Levels& levels, const Demand& demand,
                                      const TreeOptions& options, const Control& control, ForwardingTables& tables) {
  return TreeEngine(graph, levels, demand, options, control, tables).run();
}

}  // namespace ibweave::engines
