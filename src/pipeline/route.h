// Runs a chain of engines, then the verifier.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engines/auto/auto_engine.h"
#include "engines/classic/options.h"
#include "engines/multicast/group.h"
#include "pipeline/engine_names.h"
#include "pipeline/verified_routing.h"
#include "support/control.h"

namespace ibweave {

struct RouteRequest {
  AutoOptions auto_options;
  Control control;
  /// As in OpenSM, the next is tried only if one refuses the fabric; an unsafe result is still the result.
  std::vector<Engine> engines = {Engine()};
  ClassicOptions classic_options;
  std::vector<MulticastGroup> groups;
};

struct EngineRefusal {
  std::string engine;
  std::string reason;
};

struct RouteResult {
  std::string engine;  ///< the last one tried
  std::vector<std::string> notes;
  std::vector<EngineRefusal> refusals;
  std::optional<VerifiedRouting> verified;  ///< none if every engine refused
  double route_seconds = 0;                 ///< of all that were tried
  double verify_seconds = 0;
};

RouteResult route(const Fabric& fabric, const RouteRequest& request);

/// The entries for hosts' LIDs that `before` has, and in which `after` differs.
std::uint64_t count_changed_entries(const Fabric& fabric, const ForwardingTables& before,
                                    const ForwardingTables& after);

}  // namespace ibweave
