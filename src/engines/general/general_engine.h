// Routes any connected graph, by a portfolio: it tries the strategies that the lane budget allows, and keeps the best.
#pragma once

#include <optional>

#include "engines/effort.h"
#include "engines/general/strategies.h"
#include "engines/general/work_budget.h"
#include "engines/island_routing.h"
#include "engines/search/quality.h"
#include "tables/routing.h"

namespace ibweave::engines {

struct GeneralOptions {
  LaneBudget budget;
  Effort effort = Effort::kNormal;
  /// Routes that exist already. They stay unless the new ones are clearly better.
  std::optional<Quality> to_beat;
  /// For mending trees whose switches are stranded. Once it is used up, no more strategies are tried. It must be
  /// without limit unless there are routes to beat.
  WorkBudget& stranded_work;
};

struct GeneralRouting : IslandRouting {
  /// Its SL2VL tables have been written, but path SLs are left to the caller, since they span islands.
  deadlock::LanePlan plan;
};

/// Fills the rows of the graph's switches whole. Nothing, with `routing` untouched, only if `to_beat` stays the best.
/// `grid` may be null.
std::optional<GeneralRouting> route_general(const SwitchGraph& graph, const topology::Grid* grid, const Demand& demand,
                                            const GeneralOptions& options, const Control& control, Routing& routing);

}  // namespace ibweave::engines
