// A model of adaptive routing that needs no dump. On a tree, every switch spreads a destination's traffic evenly over
// its shortest up-then-down ports, as NVIDIA's ar_updn is documented to group them; off trees, over all shortest ports.
// It is an ideal: no switch spreads perfectly, and off trees these routes could deadlock in one lane.
#pragma once

#include <memory>

#include "tables/spread_routes.h"

namespace ibweave::analysis {

struct EvenSpreading {
  std::unique_ptr<SpreadRoutes> routes;  ///< to each host's first LID
  /// Ordered pairs of a tree's hosts that no up-then-down path joins. They take the shortest way to a switch with one.
  std::uint64_t pairs_off_rule = 0;
};

/// The fabric must have one plane. `whole` gives the levels, if it is the same with more hosts. O(switches with hosts x
/// cables).
EvenSpreading spread_evenly(const Fabric& fabric, const Fabric* whole = nullptr);

}  // namespace ibweave::analysis
