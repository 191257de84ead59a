// Runs the steps of a traffic pattern. A flow gets 1 / the highest load on the links that it uses, at most 1, and
// nothing if it might not arrive. Under static tables a link's load is its number of flows: see tables/link_sharing.h.
// Where routes fork, a flow loads each link by the part of it that goes there.
#pragma once

#include <functional>
#include <span>
#include <variant>
#include <vector>

#include "tables/spread_routes.h"

namespace ibweave::analysis {

/// Static routes, or ones that fork. It only refers to them.
struct Routes {
  Routes(const NextHops& hops) : fabric(hops.fabric()), kind(&hops) {}
  Routes(const SpreadRoutes& spread) : fabric(spread.fabric()), kind(&spread) {}

  const Fabric& fabric;
  std::variant<const NextHops*, const SpreadRoutes*> kind;
};

struct PatternScore {
  std::size_t steps = 0;  ///< that were measured
  bool sampled = false;   ///< the pattern has more steps than these
  double bandwidth = 0;   ///< a flow's share of line rate: the mean over each step's flows, then over the steps
  /// The same where a link's rate is shared out, as a part of the rate of the flow's slower host.
  double weighted_bandwidth = 0;
  double worst = 0;  ///< the most flows on a link in any step
};

/// For each place of an order, the place that it sends to. One beyond the order means that it does not send.
using Targets = std::vector<std::size_t>;
using Aim = std::function<void(std::size_t step, Targets& targets)>;

PatternScore run_steps(const Routes& routes, std::span<const EndpointId> order, std::size_t steps, const Aim& aim);

}  // namespace ibweave::analysis
