// Grows the cheapest tree whose turns obey a set of rules, and finds a way for the switches that this strands.
//
// A stranded switch searches forwards, and the switches on its path change their choice. That may strand others in
// turn. A switch that keeps being stranded takes the escape tree, as in Nue (Domke, Hoefler and Matsuoka), and its path
// is then left alone. So on SL 0 a tree is always found.
//
// The rules follow the traffic, so a switch without hosts gets few turns and is often stranded. A search may look at
// every turn, and a director has hundreds of such switches. So the steps are counted, and past a limit all the rest
// escape. That keeps a tree at O(channels).
#pragma once

#include "deadlock/turn_rules.h"
#include "engines/general/regrower.h"
#include "engines/general/thrift.h"
#include "engines/general/turn_use.h"
#include "engines/general/work_budget.h"
#include "engines/search/dijkstra.h"

namespace ibweave::engines {

struct TurnModel {
  const deadlock::Turns* turns = nullptr;
  const deadlock::LanePlan* plan = nullptr;
  const deadlock::EscapeTree* escape = nullptr;  ///< the rules must allow its turns
  deadlock::TurnRules rules;
  /// What a route pays to break a rule.
  float present_cost = kBarred;
  IdVector<deadlock::Turn, TurnCost> turn_cost;
  WorkBudget* stranded_work = nullptr;  ///< is told the steps spent on stranded switches
};

/// They refer to `model`.
RerouterFactory regrowers(const TurnModel& model, Limits limits, Thrift thrift = Thrift::kOff);

}  // namespace ibweave::engines
