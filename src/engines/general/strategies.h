// The ways to keep a fabric free of credit loops that are worth trying, for grids and for any graph.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "deadlock/turn_rules.h"
#include "engines/general/thrift.h"
#include "topology/grid.h"

namespace ibweave::engines {

struct Strategy {
  std::string description;
  deadlock::LanePlan plan;
  deadlock::EscapeTree escape;
  /// The order to draw the first routes with. Without one they are drawn freely.
  std::optional<deadlock::BufferOrder> start;
  /// False if the first routes already make concessions: to one lane on a ring, or to their SLs.
  bool starts_ideal = true;
  /// Whether it pays to let the order and the routes adapt to each other.
  bool negotiable = true;
  /// With path SLs, turns against `start` that routes should try first.
  std::vector<deadlock::Turn> detours;
};

/// Made on demand, since most are never needed.
using StrategyMaker = std::function<Strategy()>;

struct LaneBudget {
  std::size_t lanes = 1;
  bool path_sls = true;
};

/// Breadth first from a switch that is near to all others.
deadlock::EscapeTree central_tree(const SwitchGraph& graph);

/// The easiest to deploy first: one lane, then lanes by SL2VL alone, then path SLs. The first always gives routes.
/// `grid` may be null. The makers refer to the arguments.
std::vector<StrategyMaker> strategies_for(const deadlock::Turns& turns, const topology::Grid* grid,
                                          const LaneBudget& budget, Thrift thrift);

}  // namespace ibweave::engines
