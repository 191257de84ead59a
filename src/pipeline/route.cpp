#include "pipeline/route.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "engines/multicast/safe_trees.h"
#include "fabric/describe.h"
#include "pipeline/plane_by_plane.h"
#include "support/stopwatch.h"
#include "tables/changes.h"

namespace ibweave::pipeline {
namespace {

/// A switch or port that no old table has a route to, as far as a dump shows; or none.
EndpointId find_newcomer(const Fabric& fabric, const ForwardingTables& old) {
  const std::vector<SwitchId> switches = fabric.switches().to_vector();
  for (const EndpointId id : fabric.endpoints()) {
    const Endpoint& endpoint = fabric.endpoint(id);
    const auto has_route = [&](SwitchId at) { return old.port(at, endpoint.lid).valid(); };
    const auto is_unknown = [&](SwitchId at) { return old.is_unknown(at, endpoint.lid); };
    if (!endpoint.home.valid() || std::ranges::any_of(switches, has_route)) continue;
    if (!std::ranges::all_of(switches, is_unknown)) return id;
  }
  return {};
}

engines::EngineResult run_engine(const Engine& engine, const Fabric& fabric, const RouteRequest& request) {
  if (engine.classic) {
    engines::ClassicOptions options = request.classic_options;
    const EndpointId newcomer =
        request.previous != nullptr ? find_newcomer(fabric, request.previous->tables) : EndpointId();
    if (request.previous != nullptr && !newcomer.valid()) options.port_choice.previous = &request.previous->tables;
    engines::EngineResult result =
        engines::route_classic(*engine.classic, fabric, options, request.groups, request.control);
    if (auto* const solution = std::get_if<engines::Solution>(&result); solution != nullptr && newcomer.valid()) {
      solution->notes.push_back(
          {fmt::format("As in OpenSM, no old entry is kept, since {} has come up.", name_of(fabric, newcomer))});
    }
    return result;
  }
  engines::RepairOptions mending = request.repair;
  mending.with_escape_tree = mending.with_escape_tree || !request.groups.empty();
  engines::Solution solution =
      request.previous != nullptr
          ? engines::repair(fabric, *request.previous, request.auto_options, mending, request.control)
          : engines::route_auto(fabric, request.auto_options, request.control);
  if (request.previous == nullptr && !mending.without_multicast.empty()) {  // only a repair steers the reserved tree
    solution.routing =
        engines::repair(fabric, solution.routing, request.auto_options, mending, request.control).routing;
  }
  engines::add_safe_multicast_trees(fabric, request.groups, request.control, solution);
  return solution;
}

}  // namespace

RouteResult route(const Fabric& fabric, const RouteRequest& request) {
  Stopwatch stopwatch;
  RouteResult result;
  for (const Engine& engine : request.engines) {
    const auto run = [&](const Fabric& part, const RouteRequest& asked) { return run_engine(engine, part, asked); };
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
    const verify::Traffic promise = engine.classic ? verify::Traffic::kBetweenHosts : verify::Traffic::kAll;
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
