// What each channel of a tree would carry if every pod spread its load evenly over its cables. All that leaves a pod
// must cross one of them, so that is what routes can aim for.
#pragma once

#include "engines/search/channel_loads.h"
#include "topology/levels.h"

namespace ibweave::engines {

/// Which channels count as overloaded.
enum class Overload : std::uint8_t {
  kAnywhere,  ///< those well above their own even share
  kAtThePeak  ///< only those that are also above what the busiest must carry anyway
};

class EvenShares {
 public:
  /// No channel with up to `slack` times its share is overloaded.
  EvenShares(const SwitchGraph& graph, const topology::Levels& levels, const ChannelLoads& loads, Overload overload,
             double slack);

  /// A channel with more is overloaded.
  [[nodiscard]] Load limit(Channel c) const { return limits_[c]; }
  /// The share of all load that is above the limits, as the loads were at the start.
  [[nodiscard]] double excess() const { return excess_; }

 private:
  IdVector<Channel, Load> limits_;
  double excess_ = 0;
};

}  // namespace ibweave::engines
