#include "pipeline/route.h"

#include <utility>

#include "pipeline/plane_by_plane.h"
#include "support/stopwatch.h"
#include "tables/changes.h"

namespace ibweave::pipeline {

RouteResult route(const Fabric& fabric, const RouteRequest& request) {
  Stopwatch stopwatch;
  RouteResult result;
  for (const engines::Engine& engine : request.engines) {
    const auto run = [&](const Fabric& part, const RouteRequest& asked) {
      return engine.route(
          part, {asked.auto_options, asked.repair, asked.classic_options, asked.groups, asked.previous, asked.control});
    };
    engines::EngineResult outcome =
        fabric.has_planes() ? route_plane_by_plane(fabric, request, run) : run(fabric, request);
    result.engine = engine.name;
    result.route_seconds += stopwatch.lap();
    if (const auto* refusal = std::get_if<engines::Refusal>(&outcome)) {
      result.refusals.push_back({result.engine, refusal->reason});
      continue;
    }
    auto& [routing, notes] = std::get<engines::Solution>(outcome);
    result.notes = std::move(notes);
    const verify::Traffic promise =
        engine.promise == engines::Promise::kAllLids ? verify::Traffic::kAll : verify::Traffic::kBetweenHosts;
    routing.provenance.reset();  // a repair may have started from a copy of the old tables
    const VerifiedRouting& verified =
        result.verified.emplace(fabric, std::move(routing), promise, verify::VerifyOptions{.control = request.control});
    if (request.previous != nullptr) {
      result.changed = count_changed_entries(fabric, request.previous->tables, verified.routing().tables);
      if (request.with_transition) {
        result.transition = verify::judge_transition(fabric, *request.previous, verified.routing(),
                                                     verified.verification(), promise, request.assumed);
      }
    }
    result.verify_seconds = stopwatch.lap();
    break;
  }
  return result;
}

}  // namespace ibweave::pipeline
