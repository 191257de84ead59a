#include "pipeline/route.h"

#include <utility>

#include "engines/multicast/safe_trees.h"
#include "support/stopwatch.h"

namespace ibweave {
namespace {

EngineResult run_engine(const Engine& engine, const Fabric& fabric, const RouteRequest& request) {
  if (engine.classic) {
    return route_classic(*engine.classic, fabric, request.classic_options, request.groups, request.control);
  }
  Solution solution = route_auto(fabric, request.auto_options, request.control);
  add_safe_multicast_trees(fabric, request.groups, request.control, solution);
  return solution;
}

}  // namespace

RouteResult route(const Fabric& fabric, const RouteRequest& request) {
  Stopwatch stopwatch;
  RouteResult result;
  for (const Engine& engine : request.engines) {
    EngineResult outcome = run_engine(engine, fabric, request);
    result.engine = engine.name;
    result.route_seconds += stopwatch.lap();
    if (const auto* refusal = std::get_if<Refusal>(&outcome)) {
      result.refusals.push_back({result.engine, refusal->reason});
      continue;
    }
    auto& [routing, notes] = std::get<Solution>(outcome);
    result.notes = std::move(notes);
    const Traffic promise = engine.classic ? Traffic::kBetweenHosts : Traffic::kAll;
    result.verified.emplace(fabric, std::move(routing), promise, request.control);
    result.verify_seconds = stopwatch.lap();
    break;
  }
  return result;
}

std::uint64_t count_changed_entries(const Fabric& fabric, const ForwardingTables& before,
                                    const ForwardingTables& after) {
  std::vector<Lid> lids;
  for (const EndpointId host : fabric.hosts()) {
    for (const Lid lid : fabric.endpoint(host).lids()) lids.push_back(lid);
  }
  std::uint64_t changed = 0;
  for (const SwitchId id : fabric.switches()) {
    for (const Lid lid : lids) {
      if (before.port(id, lid).valid() && before.port(id, lid) != after.port(id, lid)) ++changed;
    }
  }
  return changed;
}

}  // namespace ibweave
