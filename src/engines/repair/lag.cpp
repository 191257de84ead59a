#include "engines/repair/lag.h"

#include <algorithm>

#include <fmt/core.h>

#include "engines/auto/auto_engine.h"
#include "engines/search/quality.h"
#include "support/text.h"
#include "topology/shape.h"

namespace ibweave::engines {

bool Lag::matters() const { return !describe(*this).empty(); }

Lag lag_behind(const Fabric& fabric, const ForwardingTables& tables, const ForwardingTables& fresh,
               const AutoOptions& steering) {
  Lag lag;
  if (tables == fresh) return lag;
  const std::vector<EndpointId> ranks = steering.ranks.empty() ? hosts_by_name(fabric) : steering.ranks;
  for (const std::vector<SwitchId>& island : fabric.islands().switches) {
    if (island.size() < 2) continue;
    const SwitchGraph graph(fabric, island);
    const std::span tuned_for = topology::find_shape(graph).levels ? std::span(ranks) : std::span<const EndpointId>();
    const Quality ours = measure(graph, tables, tuned_for);
    const Quality best = measure(graph, fresh, tuned_for);
    lag.bandwidth = std::max(lag.bandwidth, 1 - ours.bandwidth / best.bandwidth);
    lag.shifts = std::max(lag.shifts, 1 - ours.shifts.value_or(1) / best.shifts.value_or(1));
    lag.busiest = std::max(lag.busiest, ours.busiest / best.busiest - 1);
  }
  return lag;
}

std::string describe(const Lag& lag) {
  std::vector<std::string> parts;
  if (lag.bandwidth > tuning::kLagInBandwidth)
    parts.push_back(fmt::format("{:.1f}% less bandwidth", 100 * lag.bandwidth));
  if (lag.shifts > tuning::kLagInShifts)
    parts.push_back(fmt::format("{:.1f}% less bandwidth in shifts", 100 * lag.shifts));
  if (lag.busiest > tuning::kLagOnBusiest)
    parts.push_back(fmt::format("{:.0f}% more routes on the busiest link", 100 * lag.busiest));
  return join(parts, ", ");
}

}  // namespace ibweave::engines
