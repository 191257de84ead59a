#include "deadlock/turn_rules.h"

namespace ibweave::deadlock {

WeightedDependency dependency_of(const Turns& turns, const LanePlan& plan, Channel in, Channel out,
                                 LanePlan::State state) {
  const LanePlan::State after = plan.state_after(turns.between(in, out), state);
  return {buffer_of(plan.lanes(), in, plan.lane(in, state)), buffer_of(plan.lanes(), out, plan.lane(out, after))};
}

TurnRules turn_rules(const Turns& turns, const LanePlan& plan, const BufferOrder& order) {
  // A buffer that no turn leads into can be in no cycle, wherever the order has it.
  IdVector<Channel, States> entered(turns.graph().channels().size(), plan.uses_sls() ? kAllStates : States{0});
  turns.for_each([&](Turn turn, Channel /*in*/, Channel out) { entered[out] |= only(plan.state_after(turn, 0)); });

  TurnRules rules(turns.size(), {.allowed = 0});
  turns.for_each([&](Turn turn, Channel in, Channel out) {
    TurnRule& rule = rules[turn];
    rule.becomes = plan.uses_sls() ? States{0} : only(plan.state_after(turn, 0));
    for (LanePlan::State state = 0; state < plan.states(); ++state) {
      const WeightedDependency step = dependency_of(turns, plan, in, out, state);
      if ((entered[in] & only(state)) == 0 || order.allows(step.from, step.to)) rule.allowed |= only(state);
    }
  });
  return rules;
}

BufferOrder up_down_order(const SwitchGraph& graph, const EscapeTree& tree, std::size_t lanes) {
  const BreadthFirst<Vertex> search = search_from(graph, std::span<const Vertex>(tree.preorder()).first(1));
  IdVector<Vertex, std::size_t> place(search.order.size());
  for (std::size_t i = 0; i < search.order.size(); ++i) place[search.order[i]] = i;
  IdVector<Buffer, BufferOrder::Rank> ranks;
  for (const Channel c : graph.channels()) {
    const std::size_t from = place[graph.from(c)];
    const std::size_t rank = place[graph.to(c)] < from ? place.size() - from : place.size() + from;
    for (std::size_t lane = 0; lane < lanes; ++lane) ranks.add(rank);
  }
  return BufferOrder(std::move(ranks));
}

std::vector<WeightedDependency> dependencies_along(const EscapeTree& tree, const Turns& turns, const LanePlan& plan) {
  IdVector<Channel, States> carried(turns.graph().channels().size(), only(0));
  turns.for_each([&](Turn turn, Channel in, Channel out) {
    if (tree.contains(in) && tree.contains(out)) carried[out] |= only(plan.state_after(turn, 0));
  });
  std::vector<WeightedDependency> dependencies;
  turns.for_each([&](Turn /*turn*/, Channel in, Channel out) {
    if (!tree.contains(in) || !tree.contains(out)) return;
    for (LanePlan::State state = 0; state < plan.states(); ++state) {
      if ((carried[in] & only(state)) == 0) continue;
      dependencies.emplace_back(dependency_of(turns, plan, in, out, state)).weight = WeightedDependency::kEssential;
    }
  });
  return dependencies;
}

}  // namespace ibweave::deadlock
