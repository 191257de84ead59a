#include "engines/general/negotiator.h"

#include <algorithm>

#include "engines/tuning.h"

namespace ibweave::engines {
namespace {

Balancer sample_of(const SwitchGraph& graph, const Demand& demand) {
  std::vector<Destination> hosts = demand.destinations(0, 0);
  const auto all = static_cast<double>(hosts.size());
  const auto same_home = [](const Destination& a, const Destination& b) { return a.home == b.home; };
  hosts.erase(std::unique(hosts.begin(), hosts.end(), same_home), hosts.end());
  const double share = static_cast<double>(hosts.size()) / all;
  return {graph, demand, DestinationTrees(graph, std::move(hosts)), share};
}

}  // namespace

Negotiator::Negotiator(const deadlock::Turns& turns, const Strategy& strategy, const Demand& demand, Thrift thrift,
                       WorkBudget& stranded_work, const Control& control)
    : strategy_(strategy),
      demand_(demand),
      thrift_(thrift),
      control_(control),
      essential_(deadlock::dependencies_along(strategy.escape, turns, strategy.plan)),
      order_(strategy.start.value_or(deadlock::BufferOrder(IdVector<deadlock::Buffer, deadlock::BufferOrder::Rank>(
          turns.graph().channels().size() * strategy.plan.lanes())))),
      model_{.turns = &turns,
             .plan = &strategy.plan,
             .escape = &strategy.escape,
             .rules = strategy.start ? deadlock::turn_rules(turns, strategy.plan, order_)
                                     : deadlock::TurnRules(turns.size()),
             .present_cost = tuning::kPresentCostAtStart,
             .turn_cost = IdVector<deadlock::Turn, TurnCost>(turns.size()),
             .stranded_work = &stranded_work},
      sample_(sample_of(turns.graph(), demand)),
      history_cost_(turns.size() * strategy.plan.states()) {
  for (const deadlock::Turn turn : strategy.detours) model_.rules[turn].allowed = deadlock::kAllStates;
  if (strategy.plan.uses_sls()) confined_ = model_.rules;
  reroute(Limits::kIgnored);
  if (thrift == Thrift::kOn) {
    if (!strategy.start) order_ = deadlock::up_down_order(turns.graph(), strategy.escape, strategy.plan.lanes());
    fit_order(0, strategy.start ? 0 : tuning::kThriftyPatience, strategy.start ? 0 : tuning::kOrderPasses);
    return;
  }
  model_.turn_cost = TurnUse(turns, strategy.plan, demand, sample_.trees()).turn_costs();
  reroute(Limits::kRespected);
  fit_order(0, strategy.start ? SIZE_MAX : tuning::kRebuildPatience, tuning::kOrderPasses);
  for (std::size_t round = 0; !confined_.empty() && conflict_ > 0 && round < tuning::kDetourRounds; ++round) {
    reroute(Limits::kIgnored);
    fit_order(0, SIZE_MAX, 0);
  }
}

void Negotiator::negotiate(std::size_t rounds) {
  for (std::size_t round = 1; round <= rounds; ++round) {
    const float progress = static_cast<float>(round) / static_cast<float>(rounds);
    const float present_cost =
        tuning::kFirstPresentCost + (tuning::kLastPresentCost - tuning::kFirstPresentCost) * progress * progress;
    model_.present_cost = present_cost * sample_.loads().mean_price();
    if (thrift_ == Thrift::kOn) {
      reroute(Limits::kIgnored, {round, tuning::kRoundsPerTree});
      fit_order(present_cost, 0, tuning::kThriftyOrderPasses);
      continue;
    }
    reroute(Limits::kRespected);
    const bool afresh = round % tuning::kRoundsPerRebuild == 0 && progress <= tuning::kLastRebuild;
    fit_order(present_cost, afresh ? tuning::kRebuildPatience : 0, tuning::kOrderPasses);
  }
}

void Negotiator::reroute(Limits limits, Portion portion) {
  sample_.pass(regrowers(model_, limits), control_, {}, portion);
}

/// A turn that went against the old order gains `history_gain` times its traffic in weight. With some `patience` the
/// order is built anew, and otherwise only improved.
void Negotiator::fit_order(float history_gain, std::size_t patience, std::size_t passes) {
  const deadlock::Turns& turns = *model_.turns;
  const deadlock::LanePlan& plan = strategy_.plan;
  const TurnUse use(turns, plan, demand_, sample_.trees());
  std::vector<deadlock::WeightedDependency> dependencies = essential_;
  std::vector<Load> traffic(dependencies.size());
  turns.for_each([&](deadlock::Turn turn, Channel in, Channel out) {
    for (deadlock::LanePlan::State state = 0; state < plan.states(); ++state) {
      float& history_cost = history_cost_[turn.index() * plan.states() + state];
      history_cost *= tuning::kHistoryKept;
      const Load load = use.at(turn, state);
      const bool is_confined = !confined_.empty() && (confined_[turn].allowed & deadlock::only(state)) != 0;
      if (load == 0 && !is_confined) continue;
      if ((model_.rules[turn].allowed & deadlock::only(state)) == 0)
        history_cost += history_gain * static_cast<float>(load);
      deadlock::WeightedDependency& step =
          dependencies.emplace_back(deadlock::dependency_of(turns, plan, in, out, state));
      step.weight = 1 + load + static_cast<Load>(history_cost);
      if (is_confined && strategy_.start->allows(step.from, step.to))
        step.weight += deadlock::WeightedDependency::kNearlyEssential;
      traffic.push_back(load);
    }
  });
  if (patience > 0) order_.rebuild(dependencies, patience);
  order_.improve(dependencies, passes);
  model_.rules = deadlock::turn_rules(turns, plan, order_);
  if (!confined_.empty()) admit_detours(use);
  model_.turn_cost = use.turn_costs();

  Load all = 1;
  Load against = 0;
  for (std::size_t i = 0; i < dependencies.size(); ++i) {
    all += traffic[i];
    against += order_.allows(dependencies[i].from, dependencies[i].to) ? 0 : traffic[i];
  }
  conflict_ = static_cast<double>(against) / static_cast<double>(all);
}

/// The escape tree is a way out only on SL 0, so other SLs must not be lured off dimension order into a dead end. But
/// routes that would have turned at a missing switch must leave it, and keep those of their turns that close no cycle.
void Negotiator::admit_detours(const TurnUse& use) {
  for (const deadlock::Turn turn : confined_.ids()) {
    for (deadlock::LanePlan::State state = 0; state < strategy_.plan.states(); ++state) {
      if (use.at(turn, state) > 0) confined_[turn].allowed |= model_.rules[turn].allowed;
    }
    model_.rules[turn].allowed = confined_[turn].allowed &= model_.rules[turn].allowed;
  }
}

TurnModel Negotiator::model() const {
  TurnModel binding = model_;
  binding.present_cost = kBarred;
  return binding;
}

}  // namespace ibweave::engines
