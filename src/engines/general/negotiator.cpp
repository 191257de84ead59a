#include "engines/general/negotiator.h"

#include <algorithm>

#include "engines/general/turn_use.h"

namespace ibweave::engines {
namespace {

// Fines, in mean prices of a hop.
constexpr float kFirstFine = 0.6F;
constexpr float kLastFine = 4;
constexpr float kFineAtStart = 1000;  // absolute: dimension order gives way only where a cable is missing

constexpr float kGrievanceKept = 0.7F;
constexpr float kRebate = 0.3F;
constexpr std::size_t kSweeps = 4;
constexpr std::size_t kPatience = 300;
constexpr std::size_t kRoundsPerRebuild = 4;

Balancer sample_of(const SwitchGraph& graph, const Demand& demand) {
  std::vector<Destination> hosts = demand.destinations(0, 0);
  const auto all = static_cast<double>(hosts.size());
  const auto same_home = [](const Destination& a, const Destination& b) { return a.home == b.home; };
  hosts.erase(std::unique(hosts.begin(), hosts.end(), same_home), hosts.end());
  const double share = static_cast<double>(hosts.size()) / all;
  return {graph, demand, RouteTrees(graph, std::move(hosts)), share};
}

}  // namespace

Negotiator::Negotiator(const deadlock::Turns& turns, const Strategy& strategy, const Demand& demand,
                       WorkBudget& repair_work, const Control& control)
    : strategy_(strategy),
      demand_(demand),
      control_(control),
      essential_(deadlock::dependencies_along(strategy.reserved, turns, strategy.plan)),
      order_(strategy.start.value_or(deadlock::BufferOrder(IdVector<deadlock::Buffer, deadlock::BufferOrder::Rank>(
          turns.graph().channels().size() * strategy.plan.lanes())))),
      terms_{.turns = &turns,
             .plan = &strategy.plan,
             .reserved = &strategy.reserved,
             .rules = strategy.start ? deadlock::turn_rules(turns, strategy.plan, order_)
                                     : deadlock::TurnRules(turns.size()),
             .fine = kFineAtStart,
             .fare = IdVector<deadlock::Turn, float>(turns.size(), 1),
             .repair_work = &repair_work},
      sample_(sample_of(turns.graph(), demand)),
      grievance_(turns.size() * strategy.plan.states()) {
  if (strategy.plan.uses_sls()) confined_ = terms_.rules;
  reroute(false);
  terms_.fare = TurnUse(turns, strategy.plan, demand, sample_.trees()).fares(kRebate);
  reroute(true);
  fit_order(0, strategy.start ? SIZE_MAX : kPatience);
}

void Negotiator::negotiate(std::size_t rounds) {
  for (std::size_t round = 1; round <= rounds; ++round) {
    const float progress = static_cast<float>(round) / static_cast<float>(rounds);
    const float fine = kFirstFine + (kLastFine - kFirstFine) * progress * progress;
    terms_.fine = fine * sample_.loads().mean_price();
    reroute(true);
    const bool afresh = round % kRoundsPerRebuild == 0 && 4 * round <= 3 * rounds;
    fit_order(fine, afresh ? kPatience : 0);
  }
}

void Negotiator::reroute(bool respect_limits) {
  sample_.pass([&] { return std::make_unique<TurnGrower>(terms_); }, {.respect_limits = respect_limits}, control_);
}

/// A turn that went against the old order gains `grudge` times its traffic in weight. With some `patience` the order is
/// built anew, and otherwise only improved.
void Negotiator::fit_order(float grudge, std::size_t patience) {
  const deadlock::Turns& turns = *terms_.turns;
  const deadlock::LanePlan& plan = strategy_.plan;
  const TurnUse use(turns, plan, demand_, sample_.trees());
  std::vector<deadlock::Dependency> dependencies = essential_;
  std::vector<Load> traffic(dependencies.size());
  turns.for_each([&](deadlock::Turn turn, Channel in, Channel out) {
    for (deadlock::LanePlan::State state = 0; state < plan.states(); ++state) {
      float& grievance = grievance_[turn.index() * plan.states() + state];
      grievance *= kGrievanceKept;
      const Load load = use.at(turn, state);
      if (load == 0 && (confined_.empty() || (confined_[turn].allowed & deadlock::only(state)) == 0)) continue;
      if ((terms_.rules[turn].allowed & deadlock::only(state)) == 0) grievance += grudge * static_cast<float>(load);
      dependencies.emplace_back(deadlock::dependency_of(turns, plan, in, out, state)).weight =
          1 + load + static_cast<Load>(grievance);
      traffic.push_back(load);
    }
  });
  if (patience > 0) order_.rebuild(dependencies, patience);
  order_.improve(dependencies, kSweeps);
  terms_.rules = deadlock::turn_rules(turns, plan, order_);
  terms_.fare = use.fares(kRebate);

  Load all = 1;
  Load against = 0;
  for (std::size_t i = 0; i < dependencies.size(); ++i) {
    all += traffic[i];
    against += order_.allows(dependencies[i].from, dependencies[i].to) ? 0 : traffic[i];
  }
  conflict_ = static_cast<double>(against) / static_cast<double>(all);
}

TurnTerms Negotiator::terms() const {
  TurnTerms binding = terms_;
  binding.fine = TurnTerms::kForbidden;
  // The reserved tree is a way out only on SL 0, so other SLs must not be lured off dimension order into a dead end.
  for (const deadlock::Turn turn : confined_.ids()) binding.rules[turn].allowed &= confined_[turn].allowed;
  return binding;
}

}  // namespace ibweave::engines
