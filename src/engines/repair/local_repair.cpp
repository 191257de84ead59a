#include "engines/repair/local_repair.h"

#include <algorithm>
#include <utility>

#include "engines/repair/lone_entry.h"
#include "engines/repair/route_editor.h"
#include "engines/tuning.h"
#include "support/parallel.h"

namespace ibweave::engines {
namespace {

constexpr deadlock::Patience kNoPatience{tuning::kShortSearch, 0};
constexpr deadlock::Patience kSomePatience{tuning::kShortSearch, tuning::kMostInVain};
constexpr deadlock::Patience kEndlessPatience{tuning::kShortSearch};

class LocalRepair {
 public:
  LocalRepair(RepairState& state, const LocalRepairRules& rules, Dijkstra<>& dijkstra)
      : state_(state),
        graph_(state.graph),
        rules_(rules),
        hop_price_(state.loads.mean_price()),
        editor_(state),
        dijkstra_(dijkstra),
        escaped_(graph_.vertices().size()) {}

  /// Reading a tree takes longer than mending a few entries, so that is done ahead, on all cores.
  std::size_t mend(std::span<const Lid> lids, const Control& control) {
    constexpr std::size_t kBatch = 32;
    std::vector<CountedTree> trees(std::min(kBatch, lids.size()), CountedTree(graph_));
    for (std::size_t first = 0; first < lids.size(); first += kBatch) {
      control.checkpoint("repairing", first, lids.size());
      const std::span<CountedTree> batch = std::span(trees).first(std::min(kBatch, lids.size() - first));
      parallel_blocks(batch.size(), 8, [&](std::size_t from, std::size_t to) {
        for (std::size_t i = from; i < to; ++i) batch[i].load(state_, lids[first + i]);
      });
      for (std::size_t i = 0; i < batch.size(); ++i) {
        if (!mend(batch[i])) return first + i;
      }
    }
    return lids.size();
  }

  // As a TurnOracle.

  [[nodiscard]] float cost_from(Vertex v) const { return editor_.cost_from(v); }
  [[nodiscard]] float cost_over(const Hop& hop, float beyond) const {
    const Channel old = editor_.before().next[hop.from];
    const float cost = beyond + editor_.price(hop.from, hop.channel);
    if (hop.channel == old) return rules_.sparing ? 0 : cost - tuning::kRepairHysteresis * hop_price_;
    const bool awaits_old_way = rules_.sparing && old.valid() && !dijkstra_.was_refused(old);
    return awaits_old_way ? cost + tuning::kLastResort * hop_price_ : cost;
  }
  [[nodiscard]] float surcharge(const Hop& hop) const {
    const Channel onward = editor_.next(hop.to);
    if (!rules_.avoid_new_turns || !onward.valid()) return 0;
    const bool is_new = !state_.dependencies.has(state_.lanes.likely_dependency(hop.channel, onward));
    return is_new ? tuning::kNewTurnCost * hop_price_ : 0;
  }
  bool try_attach(const Hop& hop, float /*cost*/) { return editor_.try_set(hop.channel); }

 private:
  bool mend(CountedTree& tree) {
    editor_.open(tree);
    escaped_.fill(false);
    if (!rules_.trust_routes) retest_routes();
    for (std::vector<Vertex> stranded = grow(); !stranded.empty(); stranded = grow()) {
      if (!state_.dependencies.is_patient()) {
        state_.dependencies.set_patience(kEndlessPatience);
        continue;
      }
      if (state_.hitless) return false;
      bool moved = false;
      for (std::size_t depth = 1; depth <= tuning::kMostSteppingAside && !moved; ++depth) {
        moved = std::ranges::any_of(stranded, [&](Vertex v) { return make_way(v, depth); });
      }
      if (!moved && !escape(stranded.front())) return false;
    }
    editor_.close();
    return true;
  }

  /// Keeps the routes that are safe, from the home outwards.
  void retest_routes() {
    IdVector<Vertex, Channel> wanted(graph_.vertices().size());
    for (const Vertex v : graph_.vertices()) {
      wanted[v] = editor_.next(v);
      editor_.set(v, Channel());
    }
    const Vertex home = editor_.home();
    breadth_first(wanted.size(), std::span(&home, 1), [&](Vertex v, auto reach) {
      for (const Channel back : graph_.out(v)) {
        const Channel c = graph_.reverse(back);
        if (wanted[graph_.to(back)] == c && editor_.try_set(c)) reach(graph_.to(back));
      }
    });
  }

  /// Returns those that are left without a route.
  std::vector<Vertex> grow() {
    std::vector<Vertex> stranded;
    for (const Vertex v : graph_.vertices()) {
      if (!editor_.has_route(v)) dijkstra_.release(stranded.emplace_back(v));
    }
    for (const Vertex v : stranded) dijkstra_.offer_hops_from(v, *this);
    dijkstra_.run(*this);
    std::erase_if(stranded, [&](Vertex v) { return editor_.has_route(v); });
    return stranded;
  }

  /// The other channels to neighbours that have a route, the cheapest last.
  [[nodiscard]] std::vector<std::pair<float, Channel>> ways_on(Vertex v) const {
    std::vector<std::pair<float, Channel>> ways;
    for (const Channel c : graph_.out(v)) {
      if (!editor_.has_route(graph_.to(c)) || c == editor_.next(v)) continue;
      ways.emplace_back(editor_.price(v, c) + editor_.cost_from(graph_.to(c)), c);
    }
    std::sort(ways.rbegin(), ways.rend());
    return ways;
  }

  /// Looks for a path of `depth` switches beyond `v` that can all change their entry, and then take `v` on.
  bool make_way(Vertex v, std::size_t depth) {
    std::vector<Channel> path;
    std::vector<std::vector<std::pair<float, Channel>>> untried{ways_on(v)};
    for (std::size_t trials = 0; !untried.empty() && trials < tuning::kMostTrials;) {
      if (untried.back().empty()) {
        untried.pop_back();
        continue;
      }
      path.resize(untried.size());
      path.back() = untried.back().back().second;
      untried.back().pop_back();
      const Vertex beyond = graph_.to(path.back());
      if (path.size() > depth) {
        ++trials;
        if (editor_.try_set_path(path)) return true;
      } else if (beyond != editor_.home() && !escaped_[beyond]) {
        untried.push_back(ways_on(beyond));
      }
    }
    return false;
  }

  bool escape(Vertex v) {
    if (rules_.escape == nullptr || escaped_[v]) return false;
    const IdVector<Vertex, Channel> toward_home = rules_.escape->toward(editor_.home());
    for (; v != editor_.home(); v = graph_.to(toward_home[v])) {
      escaped_[v] = true;
      editor_.set(v, toward_home[v]);
    }
    retest_routes();
    return true;
  }

  RepairState& state_;
  const SwitchGraph& graph_;
  const LocalRepairRules& rules_;
  float hop_price_;
  RouteEditor editor_;
  Dijkstra<>& dijkstra_;
  IdVector<Vertex, bool> escaped_;
};

}  // namespace

/// The LIDs with a lone broken entry come last, since their way matters least.
std::size_t repair_locally(RepairState& state, const LocalRepairRules& rules, const IdVector<Lid, Vertex>& only_break,
                           std::vector<Lid>& lids, const Control& control) {
  const bool one_by_one = rules.trust_routes && state.lanes.is_plain() && !rules.avoid_new_turns;
  const auto is_shared = [&](Lid lid) {
    return !one_by_one || !only_break[lid].valid() || !is_lone_entry(state, only_break[lid], lid);
  };
  const auto shared =
      static_cast<std::size_t>(std::stable_partition(lids.begin(), lids.end(), is_shared) - lids.begin());

  Dijkstra dijkstra(state.graph);
  LocalRepair repair(state, rules, dijkstra);
  state.dependencies.set_patience(rules.trust_routes ? kSomePatience : kEndlessPatience);
  std::size_t mended = repair.mend(std::span(lids).first(shared), control);
  if (mended == shared) {
    const float hop_cost = tuning::kHopCost * state.loads.mean_price();
    state.dependencies.set_patience(kNoPatience);
    for (; mended < lids.size(); ++mended) {
      const Lid lid = lids[mended];
      if (mend_lone_entry(state, dijkstra, only_break[lid], lid, hop_cost)) continue;
      state.dependencies.set_patience(kEndlessPatience);
      if (repair.mend({&lid, 1}, control) == 0) break;
    }
  }
  state.dependencies.set_patience(kEndlessPatience);
  return mended;
}

}  // namespace ibweave::engines
