#include "pipeline/carry_request.h"

#include <map>

#include "fabric/renumbering.h"

namespace ibweave::pipeline {
namespace {

template <class IdType, class Value>
void renumber_keys(const Renumbering& now, std::map<IdType, Value>& values) {
  std::map<IdType, Value> kept;
  for (auto& [id, value] : values) {
    if (now(id).valid()) kept.emplace(now(id), std::move(value));
  }
  values = std::move(kept);
}

engines::AutoOptions carry_options(const Renumbering& now, engines::AutoOptions options, const Fabric& after) {
  options.compute_hosts = now(options.compute_hosts);
  options.io_hosts = now(options.io_hosts);
  for (std::vector<EndpointId>& job : options.jobs) job = now(job);
  for (TrafficRow& row : options.traffic) row = {now(row.from), now(row.to), row.weight};
  options.ranks = now(options.ranks);
  options.roots = now(options.roots);
  options.avoid = {now(options.avoid.nodes), now(options.avoid.cables)};
  std::erase_if(options.avoid.cables, [&](PortId id) { return !after.port(id).peer.valid(); });
  return options;
}

engines::ClassicOptions carry_options(const Renumbering& now, engines::ClassicOptions options) {
  engines::PortChoiceOptions& choice = options.port_choice;
  choice.first_destinations = now(choice.first_destinations);
  choice.uncounted_ports = now(choice.uncounted_ports);
  renumber_keys(now, choice.port_order);
  renumber_keys(now, options.hop_weights);
  renumber_keys(now, options.switch_ids);
  options.roots = now(options.roots);
  options.compute_ports = now(options.compute_ports);
  options.io_ports = now(options.io_ports);
  return options;
}

}  // namespace

RouteRequest carry_request(const Fabric& before, const RouteRequest& request, const Fabric& after) {
  const Renumbering now(before, after);
  return {.auto_options = carry_options(now, request.auto_options, after),
          .control = request.control,
          .engines = request.engines,
          .classic_options = carry_options(now, request.classic_options),
          .repair = {.max_changes = request.repair.max_changes,
                     .lane_limit = request.repair.lane_limit,
                     .renewal = request.repair.renewal}};
}

}  // namespace ibweave::pipeline
