// Plans the way from one routing to another in stages, and has the verifier prove each.
//
// A subnet manager sends forwarding tables and SL2VL tables apart, so the lanes change in a stage of their own. That
// comes first or last if the tables there are safe on both. Otherwise the way leads over tables for one lane, which are
// safe on any. The proof covers unicast.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "pipeline/verified_routing.h"
#include "tables/changes.h"
#include "verify/transition.h"

namespace ibweave::pipeline {

struct UpdateStage {
  TableDelta entries;
  bool sets_lanes = false;  ///< from here on, the SLs and SL2VL tables are the new routing's
  bool is_pause = false;    ///< it takes routes away for the next to bring back
};

struct Update {
  std::vector<UpdateStage> stages;  ///< none if nothing changes
  /// Every LID's, unless one of the two routings is free of credit loops only between hosts.
  verify::Traffic traffic = verify::Traffic::kAll;
  /// Whether every mixture within every stage is proven free of loops. If not, all changes at once.
  bool is_free_of_loops = true;
  bool old_has_loop = false;  ///< between hosts, so that no stages could be
  TableDelta paused;          ///< the entries that must do without a route for a stage
  /// Routes from a switch to a LID that worked: those that may lose packets on the way, and those that the new routing
  /// lacks.
  std::uint64_t interrupted = 0;
  std::uint64_t given_up = 0;

  [[nodiscard]] bool is_hitless() const { return is_free_of_loops && interrupted == 0; }
};

/// No table may be partial, and `after` must be safe between hosts.
Update plan_update(const Fabric& fabric, const Routing& before, const VerifiedRouting& after,
                   const Control& control = {});

/// What the switches hold when the first entries are about to pause. None if none do.
std::optional<Routing> before_pause(const Routing& before, const Routing& after, const Update& update);

/// Calls `visit` with what the switches hold before and after each stage, without multicast.
void for_each_stage(const Routing& before, const Routing& after, const Update& update,
                    const std::function<void(const Routing& earlier, const Routing& later)>& visit);

}  // namespace ibweave::pipeline
