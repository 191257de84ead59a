#include "engines/repair/improver.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "support/parallel.h"

namespace ibweave::engines {
namespace {

/// A route moves only if that saves this many mean prices of a hop.
constexpr float kLeastGain = 0.15F;
/// A plan that is nearly the best is carried out, which saves making many others afresh.
constexpr float kNearlyBest = 0.9F;
constexpr std::size_t kMostTurns = 8;

struct Plan {
  std::vector<Channel> moves;  ///< the nearest to the destination first
  float gain_per_entry = 0;
};

/// Only reads the state, so that several can work at once.
class Planner {
 public:
  Planner(const RepairState& state, std::span<const Channel> attractions, float hop_price)
      : state_(state), graph_(state.index.graph()), attractions_(attractions), hop_price_(hop_price), column_(graph_) {}

  Plan plan(Lid lid) {
    column_.load(state_.index, state_.tables, lid);
    next_ = column_.next;
    cost_.assign(next_.size(), 0);
    for (auto v = column_.downstream.rbegin(); v != column_.downstream.rend(); ++v) {
      if (next_[*v].valid()) cost_[*v] = price(next_[*v]) + cost_[graph_.to(next_[*v])];
    }
    old_cost_ = cost_;
    settled_.assign(next_.size(), false);
    for (const Channel c : attractions_) consider(c);
    std::vector<Vertex> order;
    while (!open_.empty()) {
      const Vertex v = open_.top().second;
      open_.pop();
      if (settled_[v]) continue;
      settled_[v] = true;
      order.push_back(v);
      for (const Channel back : graph_.out(v)) consider(graph_.reverse(back));
    }
    return moves_that_matter(order);
  }

 private:
  [[nodiscard]] float price(Channel c) const {
    return hop_price_ * RouteEditor::kToll + column_.price(graph_, state_.loads, c);
  }

  void consider(Channel c) {
    const Vertex v = graph_.from(c);
    if (settled_[v] || v == column_.home) return;
    const float cost = price(c) + cost_[graph_.to(c)];
    if (cost + (c == column_.next[v] ? 0 : kLeastGain * hop_price_) >= cost_[v]) return;
    const Channel onward = next_[graph_.to(c)];
    if (onward.valid() && state_.waits.was_refused({c, onward, Lane(0), state_.lanes.lane(c, onward, Sl(0))})) return;
    next_[v] = c;
    open_.emplace(cost_[v] = cost, v);
  }

  /// Those that hosts' routes take.
  Plan moves_that_matter(const std::vector<Vertex>& order) {
    Plan found;
    float gain = 0;
    settled_.fill(false);
    for (auto v = order.rbegin(); v != order.rend(); ++v) {
      gain += static_cast<float>(graph_.hosts(*v).size()) * (old_cost_[*v] - cost_[*v]);
      if (graph_.hosts(*v).empty() && !settled_[*v]) continue;
      settled_[graph_.to(next_[*v])] = true;
      if (next_[*v] != column_.next[*v]) found.moves.push_back(next_[*v]);
    }
    std::ranges::reverse(found.moves);
    if (!found.moves.empty()) found.gain_per_entry = gain / static_cast<float>(found.moves.size());
    return found;
  }

  using Entry = std::pair<float, Vertex>;

  const RepairState& state_;
  const SwitchGraph& graph_;
  std::span<const Channel> attractions_;
  float hop_price_;
  Column column_;
  IdVector<Vertex, Channel> next_;
  IdVector<Vertex, float> old_cost_;
  IdVector<Vertex, float> cost_;
  IdVector<Vertex, bool> settled_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open_;
};

/// A move is made only if it still gains, since an earlier one of the plan may have been refused.
void carry_out(const Plan& plan, Lid lid, RepairState& state, RouteEditor& editor, std::uint64_t& budget) {
  const SwitchGraph& graph = state.index.graph();
  Column column(graph);
  column.load(state.index, state.tables, lid);
  editor.open(column);
  for (const Channel c : plan.moves) {
    const Vertex v = graph.from(c);
    const PortNumber old = state.previous.port(graph.switch_of(v), lid);
    const bool spends = graph.port_number(editor.next(v)) == old;
    if ((spends && budget == 0) || editor.price(c) + editor.cost_from(graph.to(c)) >= editor.cost_from(v)) continue;
    if (editor.try_set(v, c) && spends) --budget;
  }
  editor.close();
}

}  // namespace

void improve(RepairState& state, std::span<const Channel> attractions, std::uint64_t budget, const Control& control) {
  const SwitchGraph& graph = state.index.graph();
  std::vector<Lid> lids = lids_of(graph);
  std::erase_if(lids, [&](Lid lid) { return !graph.fabric().endpoint(graph.fabric().owner(lid)).is_host(); });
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
  std::vector<std::size_t> turns(lids.size());
  while (!waiting.empty() && budget > 0) {
    control.checkpoint("rebalancing", lids.size() - waiting.size(), lids.size());
    const std::size_t i = waiting.top().second;
    waiting.pop();
    const Plan plan = planner.plan(lids[i]);
    if (plan.moves.empty()) continue;
    const bool is_best = waiting.empty() || plan.gain_per_entry >= kNearlyBest * waiting.top().first;
    if (is_best) carry_out(plan, lids[i], state, editor, budget);
    if (!is_best || ++turns[i] < kMostTurns) waiting.emplace(plan.gain_per_entry / (is_best ? 2.0F : 1.0F), i);
  }
}

}  // namespace ibweave::engines
