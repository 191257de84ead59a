#include "engines/general/turn_use.h"

#include <algorithm>
#include <functional>

#include "engines/tuning.h"
#include "support/parallel.h"

namespace ibweave::engines {
namespace {

class Counter {
 public:
  Counter(const deadlock::Turns& turns, const deadlock::LanePlan& plan)
      : turns_(turns), plan_(plan), tree_(turns.graph()), use_(turns.size() * plan.states()) {}

  void count(const Demand& demand, const DestinationTrees& trees, std::size_t index) {
    throw_if_stopped();
    const SwitchGraph& graph = turns_.graph();
    const deadlock::LanePlan::State states = plan_.states();
    const Vertex home = trees.destination(index).home;
    trees.load(index, tree_);
    demand.sources(trees.destination(index), sent_);
    flow_.assign(graph.vertices().size() * states, 0);
    for (std::size_t i = tree_.order.size() - 1; i > 0; --i) {
      const Vertex v = tree_.order[i];
      const Vertex next = graph.to(tree_.next[v]);
      if (next == home) continue;
      const deadlock::Turn turn = turns_.between(tree_.next[v], tree_.next[next]);
      flow_[v.index() * states + plan_.first_state(v, home)] += sent_[v];
      for (deadlock::LanePlan::State state = 0; state < states; ++state) {
        const Load flow = flow_[v.index() * states + state];
        steps_.emplace_back(&use_[turn.index() * states + state], flow);
        flow_[next.index() * states + plan_.state_after(turn, state)] += flow;
      }
    }
    for (const auto& [use, flow] : steps_) *use += flow;  // apart, so that the misses of the cache overlap
    steps_.clear();
  }

  [[nodiscard]] const std::vector<Load>& use() const { return use_; }

 private:
  const deadlock::Turns& turns_;
  const deadlock::LanePlan& plan_;
  DestinationTree tree_;
  IdVector<Vertex, Load> sent_;
  std::vector<Load> flow_;  // by vertex and state
  std::vector<std::pair<Load*, Load>> steps_;
  std::vector<Load> use_;
};

}  // namespace

TurnUse::TurnUse(const deadlock::Turns& turns, const deadlock::LanePlan& plan, const Demand& demand,
                 const DestinationTrees& trees)
    : turns_(turns), plan_(plan), use_(turns.size() * plan.states()) {
  PerThread<Counter> counters([&] { return Counter(turns, plan); });
  parallel_blocks(trees.size(), 32, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) counters.local().count(demand, trees, i);
  });
  counters.for_each(
      [&](const Counter& counter) { std::ranges::transform(use_, counter.use(), use_.begin(), std::plus()); });
}

IdVector<deadlock::Turn, TurnCost> TurnUse::turn_costs() const {
  IdVector<deadlock::Turn, Load> taking(turns_.size());
  IdVector<Channel, Load> going_on(turns_.graph().channels().size(), 1);
  turns_.for_each([&](deadlock::Turn turn, Channel in, Channel /*out*/) {
    for (std::size_t state = 0; state < plan_.states(); ++state) taking[turn] += at(turn, state);
    going_on[in] += taking[turn];
  });
  IdVector<deadlock::Turn, TurnCost> turn_costs(turns_.size());
  turns_.for_each([&](deadlock::Turn turn, Channel in, Channel /*out*/) {
    if (taking[turn] == 0) return;
    const float shared = static_cast<float>(taking[turn]) / static_cast<float>(going_on[in]);
    turn_costs[turn] = TurnCost(1 - tuning::kSharedTurnDiscount * shared);
  });
  return turn_costs;
}

}  // namespace ibweave::engines
