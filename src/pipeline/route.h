// Runs a chain of engines, then the verifier.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/engine_names.h"
#include "pipeline/verified_routing.h"
#include "support/control.h"
#include "verify/transition.h"

namespace ibweave::pipeline {

struct RouteRequest {
  engines::AutoOptions auto_options;
  Control control;
  /// As in OpenSM, the next is tried only if one refuses the fabric; an unsafe result is still the result.
  std::vector<Engine> engines = {engines::auto_engine()};
  engines::ClassicOptions classic_options;
  std::vector<engines::MulticastGroup> groups;
  /// Old tables, indexed by the fabric at hand. auto repairs them, and the classic engines keep what OpenSM's would.
  const Routing* previous = nullptr;
  engines::RepairOptions repair;
  bool with_transition = true;                      ///< whether to judge the way from the old tables to the new
  verify::Assumed assumed;                          ///< about the old tables
  const verify::StandingProof* standing = nullptr;  ///< of tables that the new ones may be much like
  bool with_lag = false;  ///< whether to route afresh as well, to see how far a repair is behind
};

struct EngineRefusal {
  std::string engine;
  std::string reason;
};

struct RouteResult {
  std::string engine;  ///< the last one tried
  Notes notes;
  std::vector<EngineRefusal> refusals;
  std::optional<VerifiedRouting> verified;       ///< none if every engine refused
  std::optional<std::uint64_t> changed;          ///< with old tables: see count_changed_entries
  std::optional<verify::Transition> transition;  ///< from the old tables
  std::optional<engines::Lag> lag;               ///< of a safe repair, if it was asked for or is known anyway
  double route_seconds = 0;                      ///< of all that were tried
  double verify_seconds = 0;
  double lag_seconds = 0;
};

/// What the engines have made, before the verifier has seen it.
struct UnprovenRouting {
  Routing routing;
  verify::Traffic promise = verify::Traffic::kBetweenHosts;
};

/// The first half of route(), for a request without old tables. Nothing if every engine refuses.
std::optional<UnprovenRouting> run_engines(const Fabric& fabric, const RouteRequest& request, RouteResult& result);
/// The second half.
void prove(const Fabric& fabric, UnprovenRouting unproven, const verify::VerifyOptions& options, RouteResult& result);

/// A repair that the verifier rejects is followed by a fresh routing.
RouteResult route(const Fabric& fabric, const RouteRequest& request);

/// Of safe tables, behind what auto makes of the request's steering from the start.
engines::Lag measure_lag(const Fabric& fabric, const VerifiedRouting& verified, const RouteRequest& request);

}  // namespace ibweave::pipeline
