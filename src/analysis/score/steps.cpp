#include "analysis/score/steps.h"

#include <algorithm>

#include "analysis/score/step_runners.h"

namespace ibweave::analysis {

PatternScore run_steps(const Routes& routes, std::span<const EndpointId> order, std::size_t steps, const Aim& aim) {
  if (order.size() < 2) return {};
  const Fabric& fabric = routes.fabric;
  StepPlan plan{std::vector<Rank>(order.size()), IdVector<PortId, double>(fabric.ports().size()), steps, aim};
  for (const PortId id : fabric.ports()) plan.slowness[id] = 1.0 / fabric.megabits_per_second(id);
  for (std::size_t place = 0; place < order.size(); ++place) {
    if (!order[place].valid()) continue;
    const Endpoint& host = fabric.endpoint(order[place]);
    const EndpointId peer = direct_peer(fabric, order[place]);
    plan.ranks[place] = {host.home, host.lid, peer.valid() ? fabric.endpoint(peer).lid : Lid(),
                         plan.slowness[host.port]};
  }

  PatternScore total;
  for (const PatternScore& result : std::visit([&](auto* kind) { return run_each_step(*kind, plan); }, routes.kind)) {
    total.steps += result.steps;
    total.bandwidth += result.bandwidth;
    total.weighted_bandwidth += result.weighted_bandwidth;
    total.worst = std::max(total.worst, result.worst);
  }
  total.bandwidth /= static_cast<double>(std::max<std::size_t>(total.steps, 1));
  total.weighted_bandwidth /= static_cast<double>(std::max<std::size_t>(total.steps, 1));
  return total;
}

}  // namespace ibweave::analysis
