// How much traffic takes each turn, in each state of a lane plan.
#pragma once

#include <cmath>
#include <vector>

#include "deadlock/lane_plan.h"
#include "engines/search/demand.h"

namespace ibweave::engines {

/// The share of a channel's price that a route pays if it goes on by some turn. It takes one byte, so that those of a
/// large graph stay in the cache.
class TurnCost {
 public:
  TurnCost() = default;
  explicit TurnCost(float share) : parts_(static_cast<std::uint8_t>(std::lround(share * kParts))) {}

  [[nodiscard]] float share() const { return static_cast<float>(parts_) * (1 / kParts); }

 private:
  static constexpr float kParts = 128;
  std::uint8_t parts_ = kParts;
};

class TurnUse {
 public:
  TurnUse(const deadlock::Turns& turns, const deadlock::LanePlan& plan, const Demand& demand,
          const DestinationTrees& trees);

  [[nodiscard]] Load at(deadlock::Turn turn, std::size_t state) const {
    return use_[turn.index() * plan_.states() + state];
  }
  /// A route pays less for a channel the more of its traffic takes the same turn.
  [[nodiscard]] IdVector<deadlock::Turn, TurnCost> turn_costs() const;

 private:
  const deadlock::Turns& turns_;
  const deadlock::LanePlan& plan_;
  std::vector<Load> use_;
};

}  // namespace ibweave::engines
