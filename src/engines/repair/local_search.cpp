#include "engines/repair/local_search.h"

#include <algorithm>
#include <queue>
#include <utility>
#include <vector>

#include "engines/repair/route_editor.h"
#include "engines/search/dijkstra.h"
#include "engines/tuning.h"
#include "support/parallel.h"

namespace ibweave::engines {
namespace {

struct Plan {
  std::vector<Channel> moves;  ///< the nearest to the destination first
  float gain_per_entry = 0;
};

/// Only reads the state, so that several can work at once.
class Planner {
 public:
  Planner(const RepairState& state, std::span<const Channel> attractions, float hop_price)
      : state_(state),
        graph_(state.graph),
        attractions_(attractions),
        hop_price_(hop_price),
        tree_(graph_),
        dijkstra_(graph_) {}

  /// Every switch may take a route that is cheaper than its present one.
  Plan plan(Lid lid) {
    tree_.load(state_, lid);
    next_ = tree_.next;
    cost_.assign(next_.size(), 0);
    for (const Vertex v : std::span(tree_.order).subspan(1)) {
      dijkstra_.release(v, cost_[v] = price(v, next_[v]) + cost_[graph_.to(next_[v])]);
    }
    old_cost_ = cost_;
    improved_.clear();
    for (const Channel c : attractions_) dijkstra_.offer(Hop::over(graph_, c), *this);
    dijkstra_.run(*this);
    return moves_that_matter();
  }

  // As a TurnOracle.

  [[nodiscard]] float cost_from(Vertex v) const { return cost_[v]; }
  [[nodiscard]] float cost_over(const Hop& hop, float beyond) const {
    const float hysteresis = hop.channel == tree_.next[hop.from] ? 0 : tuning::kLeastGain * hop_price_;
    return price(hop.from, hop.channel) + beyond + hysteresis;
  }
  [[nodiscard]] float surcharge(const Hop& hop) const {
    const Channel onward = next_[hop.to];
    const bool is_barred =
        onward.valid() && state_.dependencies.was_refused(state_.lanes.likely_dependency(hop.channel, onward));
    return is_barred ? kBarred : 0;
  }
  bool try_attach(const Hop& hop, float /*cost*/) {
    next_[hop.from] = hop.channel;
    cost_[hop.from] = price(hop.from, hop.channel) + cost_[hop.to];
    improved_.push_back(hop.from);
    return true;
  }

 private:
  [[nodiscard]] float price(Vertex v, Channel c) const {
    return hop_price_ * tuning::kHopCost + tree_.price(state_.loads, v, c);
  }

  /// Those that hosts' routes take.
  Plan moves_that_matter() {
    Plan found;
    float gain = 0;
    IdVector<Vertex, bool> is_taken(next_.size());
    for (auto v = improved_.rbegin(); v != improved_.rend(); ++v) {
      gain += static_cast<float>(graph_.hosts(*v).size()) * (old_cost_[*v] - cost_[*v]);
      if (graph_.hosts(*v).empty() && !is_taken[*v]) continue;
      is_taken[graph_.to(next_[*v])] = true;
      if (next_[*v] != tree_.next[*v]) found.moves.push_back(next_[*v]);
    }
    std::ranges::reverse(found.moves);
    if (!found.moves.empty()) found.gain_per_entry = gain / static_cast<float>(found.moves.size());
    return found;
  }

  const RepairState& state_;
  const SwitchGraph& graph_;
  std::span<const Channel> attractions_;
  float hop_price_;
  CountedTree tree_;
  Dijkstra<> dijkstra_;
  IdVector<Vertex, Channel> next_;
  IdVector<Vertex, float> old_cost_;
  IdVector<Vertex, float> cost_;
  std::vector<Vertex> improved_;  // the nearest first
};

/// A move is made only if it still gains, since an earlier one of the plan may have been refused.
void carry_out(const Plan& plan, Lid lid, RepairState& state, RouteEditor& editor, std::uint64_t& budget) {
  const SwitchGraph& graph = state.graph;
  CountedTree tree(graph);
  tree.load(state, lid);
  editor.open(tree);
  for (const Channel c : plan.moves) {
    const Vertex v = graph.from(c);
    const bool spends = editor.next(v) == state.old_entries.at(v, lid);
    if ((spends && budget == 0) || editor.price(v, c) + editor.cost_from(graph.to(c)) >= editor.cost_from(v)) continue;
    if (editor.try_set(c) && spends) --budget;
  }
  editor.close();
}

}  // namespace

void improve(RepairState& state, std::span<const Channel> attractions, std::uint64_t budget, const Control& control) {
  std::vector<Lid> lids = state.lids;
  std::erase_if(lids, [&](Lid lid) { return !state.is_host(lid); });
  const float hop_price = state.loads.mean_price();

  std::vector<float> gains(lids.size());
  PerThread<Planner> planners([&] { return Planner(state, attractions, hop_price); });
  parallel_blocks(lids.size(), 64, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) gains[i] = planners.local().plan(lids[i]).gain_per_entry;
  });
  std::priority_queue<std::pair<float, std::size_t>> waiting;
  for (std::size_t i = 0; i < lids.size(); ++i) {
    if (gains[i] > 0) waiting.emplace(gains[i], i);
  }

  Planner planner(state, attractions, hop_price);
  RouteEditor editor(state);
  std::vector<std::size_t> plans_made(lids.size());
  while (!waiting.empty() && budget > 0) {
    control.checkpoint("rebalancing", lids.size() - waiting.size(), lids.size());
    const std::size_t i = waiting.top().second;
    waiting.pop();
    const Plan plan = planner.plan(lids[i]);
    if (plan.moves.empty()) continue;
    const bool is_best = waiting.empty() || plan.gain_per_entry >= tuning::kNearlyBest * waiting.top().first;
    if (is_best) carry_out(plan, lids[i], state, editor, budget);
    if (!is_best || ++plans_made[i] < tuning::kMostPlans)
      waiting.emplace(plan.gain_per_entry * (is_best ? tuning::kNextGain : 1), i);
  }
}

}  // namespace ibweave::engines
