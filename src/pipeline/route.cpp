#include "pipeline/route.h"

#include <utility>

#include "pipeline/plane_by_plane.h"
#include "support/stopwatch.h"
#include "tables/changes.h"

namespace ibweave::pipeline {

namespace {

engines::EngineResult run_engine(const engines::Engine& engine, const Fabric& fabric, const RouteRequest& request) {
  const auto run = [&](const Fabric& part, const RouteRequest& asked) {
    return engine.route(
        part, {asked.auto_options, asked.repair, asked.classic_options, asked.groups, asked.previous, asked.control});
  };
  return fabric.has_planes() ? route_plane_by_plane(fabric, request, run) : run(fabric, request);
}

std::optional<UnprovenRouting> try_engine(const engines::Engine& engine, const Fabric& fabric,
                                          const RouteRequest& request, RouteResult& result) {
  Stopwatch stopwatch;
  engines::EngineResult outcome = run_engine(engine, fabric, request);
  result.engine = engine.name;
  result.route_seconds += stopwatch.lap();
  if (const auto* refusal = std::get_if<engines::Refusal>(&outcome)) {
    result.refusals.push_back({result.engine, refusal->reason});
    return std::nullopt;
  }
  auto& [routing, notes, lag] = std::get<engines::Solution>(outcome);
  result.notes = std::move(notes);
  result.lag = request.previous != nullptr ? lag : std::nullopt;
  const verify::Traffic promise =
      engine.promise == engines::Promise::kAllLids ? verify::Traffic::kAll : verify::Traffic::kBetweenHosts;
  routing.provenance.reset();  // a repair may have started from a copy of the old tables
  routing.groups = {};
  return UnprovenRouting{std::move(routing), promise};
}

/// Leaves no tables in `result` if the engine refuses.
void route_and_verify(const engines::Engine& engine, const Fabric& fabric, const RouteRequest& request,
                      RouteResult& result) {
  result.verified.reset();
  if (std::optional unproven = try_engine(engine, fabric, request, result))
    prove(fabric, std::move(*unproven), {.control = request.control, .standing = request.standing}, result);
}

void compare_with_old(const Fabric& fabric, const RouteRequest& request, const VerifiedRouting& verified,
                      RouteResult& result) {
  Stopwatch stopwatch;
  result.changed = count_changed_entries(fabric, request.previous->tables, verified.routing().tables);
  if (request.with_transition) {
    result.transition = verify::judge_transition(fabric, *request.previous, verified.routing(), verified.verification(),
                                                 verified.promise(), request.assumed);
  }
  result.verify_seconds += stopwatch.lap();
}

}  // namespace

std::optional<UnprovenRouting> run_engines(const Fabric& fabric, const RouteRequest& request, RouteResult& result) {
  for (const engines::Engine& engine : request.engines) {
    if (std::optional unproven = try_engine(engine, fabric, request, result)) return unproven;
  }
  return std::nullopt;
}

void prove(const Fabric& fabric, UnprovenRouting unproven, const verify::VerifyOptions& options, RouteResult& result) {
  Stopwatch stopwatch;
  result.verified.emplace(fabric, std::move(unproven.routing), unproven.promise, options);
  result.verify_seconds += stopwatch.lap();
}

RouteResult route(const Fabric& fabric, const RouteRequest& request) {
  RouteResult result;
  for (const engines::Engine& engine : request.engines) {
    route_and_verify(engine, fabric, request, result);
    const bool repairs = request.previous != nullptr && engine.old_tables == engines::OldTables::kRepaired;
    if (repairs && result.verified && result.verified->verdict() == verify::Verdict::kUnsafe) {
      RouteRequest afresh = request;
      afresh.repair.renewal = engines::Renewal::kAlways;
      route_and_verify(engine, fabric, afresh, result);
      result.notes.insert(result.notes.begin(), {"The verifier rejected the repair, and asked for fresh routes."});
    }
    if (!result.verified) continue;
    const VerifiedRouting& verified = *result.verified;
    if (request.previous != nullptr) compare_with_old(fabric, request, verified, result);
    if (repairs && request.with_lag && !result.lag && verified.verdict() == verify::Verdict::kSafe) {
      Stopwatch stopwatch;
      result.lag = measure_lag(fabric, verified, request);
      result.lag_seconds = stopwatch.lap();
    }
    break;
  }
  return result;
}

engines::Lag measure_lag(const Fabric& fabric, const VerifiedRouting& verified, const RouteRequest& request) {
  RouteRequest afresh{.auto_options = request.auto_options, .control = request.control};
  afresh.auto_options.lanes = std::max(afresh.auto_options.lanes, verified.verification().lanes);
  const auto fresh = std::get<engines::Solution>(run_engine(engines::auto_engine(), fabric, afresh));
  return engines::lag_behind(fabric, verified.routing().tables, fresh.routing.tables, request.auto_options);
}

}  // namespace ibweave::pipeline
