// Chooses a sweep's routing. Working routes move by choice only if that is hitless, so it asks for less and less, until
// the way there is, or nothing is left but what must move.
#pragma once

#include <functional>
#include <optional>

#include "pipeline/route.h"
#include "pipeline/update.h"

namespace ibweave::live {

struct Wish {
  /// With the old tables to start from, and how far to go.
  pipeline::RouteRequest request;
  const Routing* held = nullptr;  ///< null if the switches have no routes, or have not said
  /// What they hold, or are most likely to. Null for no routes.
  const Routing* in_force = nullptr;
  /// What those tables avoid, if the request has something else.
  std::optional<Equipment> avoided;
  std::size_t lanes_on_offer = 1;  ///< tables that stay as they are may use more than the request allows
  bool is_blind = false;           ///< some switch has not said, so nothing can be proven
  bool allow_drops = false;
};

struct RouteChoice {
  pipeline::RouteResult result;            ///< safe
  std::optional<pipeline::Update> update;  ///< from the held tables
  bool is_as_wished = true;
  bool avoids_as_wished = true;
};

/// Throws if the verifier rejects a routing.
RouteChoice choose_routing(const Fabric& fabric, Wish wish);

}  // namespace ibweave::live
