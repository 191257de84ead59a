// Finds a buffer order that suits the traffic, by PathFinder's negotiated congestion, with turns against the order in
// the place of overused wires.
//
// Routes start free, or in dimension order. Each round fits the order to the routes, and regrows the routes with a
// present cost on every turn that goes against it. That cost rises from round to round. A turn that routes still pay
// for has no good alternative, so it gains history cost until the order gives way. One host of each switch stands for
// all of them, so a round costs O(switches x channels + turns).
#pragma once

#include <vector>

#include "engines/general/strategies.h"
#include "engines/general/thrift.h"
#include "engines/general/turn_search.h"
#include "engines/general/turn_use.h"
#include "engines/search/balancer.h"

namespace ibweave::engines {

class Negotiator {
 public:
  /// Draws the first routes and fits an order to them.
  Negotiator(const deadlock::Turns& turns, const Strategy& strategy, const Demand& demand, Thrift thrift,
             WorkBudget& stranded_work, const Control& control);

  void negotiate(std::size_t rounds);

  /// The share of the traffic's turns that go against the order.
  [[nodiscard]] double conflict() const { return conflict_; }
  /// The present order, as rules that may not be broken.
  [[nodiscard]] TurnModel model() const;
  /// To one host of each switch that has any. They may break those rules.
  [[nodiscard]] const DestinationTrees& sample() const { return sample_.trees(); }

 private:
  void reroute(Limits limits, Portion portion = {});
  void fit_order(float history_gain, std::size_t patience, std::size_t passes);
  void admit_detours(const TurnUse& use);

  const Strategy& strategy_;
  const Demand& demand_;
  Thrift thrift_;
  const Control& control_;
  std::vector<deadlock::WeightedDependency> essential_;
  deadlock::BufferOrder order_;
  TurnModel model_;
  Balancer sample_;
  std::vector<float> history_cost_;  // by turn and state: the weight gained by going against the order
  deadlock::TurnRules confined_;     // with path SLs, the rules of dimension order and its detours
  double conflict_ = 0;
};

}  // namespace ibweave::engines
