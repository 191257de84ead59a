// The two ways to run steps, for static routes and for those that fork. A step in which nobody sends has no steps.
#pragma once

#include "analysis/score/steps.h"

namespace ibweave::analysis {

/// The host at one place of an order.
struct Rank {
  SwitchId home;
  Lid lid;  ///< none for an empty place
  Lid direct_peer;
  double slowness = 0;  ///< 1 / the rate of the host's cable
};

struct StepPlan {
  [[nodiscard]] bool sends(std::size_t place, const Targets& targets) const {
    return targets[place] < ranks.size() && ranks[place].lid.valid() && ranks[targets[place]].lid.valid();
  }

  std::vector<Rank> ranks;
  IdVector<PortId, double> slowness;
  std::size_t steps = 0;
  const Aim& aim;
};

std::vector<PatternScore> run_each_step(const NextHops& routes, const StepPlan& plan);
/// Sixteen steps at a time, as vectors. O(links of the fans that a batch reaches).
std::vector<PatternScore> run_each_step(const SpreadRoutes& routes, const StepPlan& plan);

}  // namespace ibweave::analysis
