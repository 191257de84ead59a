// Finds a buffer order that suits the traffic, by letting routes and order adapt to each other.
//
// Routes start free, or in dimension order. Each round fits the order to the routes, and regrows the routes with a fine
// for every turn that goes against it. The fine rises from round to round. A turn that routes still pay for has no good
// alternative, so it gains weight until the order gives way. One host of each switch stands for all of them.
#pragma once

#include <vector>

#include "engines/general/strategies.h"
#include "engines/general/turn_grower.h"
#include "engines/search/balancer.h"

namespace ibweave::engines {

class Negotiator {
 public:
  /// Draws the first routes and fits an order to them.
  Negotiator(const deadlock::Turns& turns, const Strategy& strategy, const Demand& demand, WorkBudget& repair_work,
             const Control& control);

  void negotiate(std::size_t rounds);

  /// The share of the traffic's turns that go against the order.
  [[nodiscard]] double conflict() const { return conflict_; }
  /// The present order, as rules that may not be broken.
  [[nodiscard]] TurnTerms terms() const;

 private:
  void reroute(bool respect_limits);
  void fit_order(float grudge, std::size_t patience);

  const Strategy& strategy_;
  const Demand& demand_;
  const Control& control_;
  std::vector<deadlock::Dependency> essential_;
  deadlock::BufferOrder order_;
  TurnTerms terms_;
  Balancer sample_;
  std::vector<float> grievance_;  // by turn and state: the weight gained by being fined
  deadlock::TurnRules confined_;  // with path SLs, the rules of dimension order
  double conflict_ = 0;
};

}  // namespace ibweave::engines
