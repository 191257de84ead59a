#include "pipeline/route.h"

#include <utility>

#include "engines/multicast/safe_trees.h"
#include "pipeline/plane_by_plane.h"
#include "support/stopwatch.h"
#include "tables/changes.h"

namespace ibweave {
namespace {

EngineResult run_engine(const Engine& engine, const Fabric& fabric, const RouteRequest& request) {
  if (engine.classic) {
    ClassicOptions options = request.classic_options;
    if (request.previous != nullptr) options.port_choice.previous = &request.previous->tables;
    return route_classic(*engine.classic, fabric, options, request.groups, request.control);
  }
  RepairOptions mending = request.repair;
  mending.reserve_tree = mending.reserve_tree || !request.groups.empty();
  Solution solution = request.previous != nullptr
                          ? repair(fabric, *request.previous, request.auto_options, mending, request.control)
                          : route_auto(fabric, request.auto_options, request.control);
  if (request.previous == nullptr && !mending.without_multicast.empty()) {  // only a repair steers the reserved tree
    solution.routing = repair(fabric, solution.routing, request.auto_options, mending, request.control).routing;
  }
  add_safe_multicast_trees(fabric, request.groups, request.control, solution);
  return solution;
}

}  // namespace

RouteResult route(const Fabric& fabric, const RouteRequest& request) {
  Stopwatch stopwatch;
  RouteResult result;
  for (const Engine& engine : request.engines) {
    const auto run = [&](const Fabric& part, const RouteRequest& asked) { return run_engine(engine, part, asked); };
    EngineResult outcome = fabric.has_planes() ? route_plane_by_plane(fabric, request, run) : run(fabric, request);
    result.engine = engine.name;
    result.route_seconds += stopwatch.lap();
    if (const auto* refusal = std::get_if<Refusal>(&outcome)) {
      result.refusals.push_back({result.engine, refusal->reason});
      continue;
    }
    auto& [routing, notes, routine_notes] = std::get<Solution>(outcome);
    result.notes = std::move(notes);
    result.routine_notes = std::move(routine_notes);
    const Traffic promise = engine.classic ? Traffic::kBetweenHosts : Traffic::kAll;
    result.verified.emplace(fabric, std::move(routing), promise, request.control);
    if (request.previous != nullptr) {
      result.changed = count_changed_entries(fabric, request.previous->tables, result.verified->routing().tables);
      if (request.with_transition)
        result.transition = judge_transition(fabric, *request.previous, result.verified->routing());
    }
    result.verify_seconds = stopwatch.lap();
    break;
  }
  return result;
}

}  // namespace ibweave
