// How much traffic takes each turn, in each state of a lane plan.
#pragma once

#include <vector>

#include "deadlock/lane_plan.h"
#include "engines/search/demand.h"

namespace ibweave::engines {

class TurnUse {
 public:
  TurnUse(const deadlock::Turns& turns, const deadlock::LanePlan& plan, const Demand& demand,
          const DestinationTrees& trees);

  [[nodiscard]] Load at(deadlock::Turn turn, std::size_t state) const {
    return use_[turn.index() * plan_.states() + state];
  }
  /// A route pays less for a channel the more of its traffic takes the same turn.
  [[nodiscard]] IdVector<deadlock::Turn, float> turn_costs() const;

 private:
  const deadlock::Turns& turns_;
  const deadlock::LanePlan& plan_;
  std::vector<Load> use_;
};

}  // namespace ibweave::engines
