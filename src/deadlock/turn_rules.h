// What a lane plan and a buffer order together allow, in the form that a search outwards from a destination needs.
#pragma once

#include <cstdint>
#include <vector>

#include "deadlock/buffer_order.h"
#include "deadlock/escape_tree.h"
#include "deadlock/lane_plan.h"

namespace ibweave::deadlock {

/// A bit for each state of a LanePlan.
using States = std::uint16_t;
inline constexpr States kAllStates = UINT16_MAX;

inline constexpr States only(LanePlan::State state) { return static_cast<States>(1U << state); }

struct TurnRule {
  /// The states in which a packet may take the turn.
  States allowed = kAllStates;
  /// The state that it has afterwards; none if it keeps its own.
  States becomes = 0;

  /// The states before the turn that will arrive, given those after it that will.
  [[nodiscard]] States arriving(States after) const {
    if (becomes == 0) return allowed & after;
    return (after & becomes) != 0 ? allowed : States{0};
  }
};

using TurnRules = IdVector<Turn, TurnRule>;

TurnRules turn_rules(const Turns& turns, const LanePlan& plan, const BufferOrder& order);

/// The dependency that a packet in `state` makes by going from `in` to `out`.
WeightedDependency dependency_of(const Turns& turns, const LanePlan& plan, Channel in, Channel out,
                                 LanePlan::State state);

/// Up*/Down* from the root of the tree, in every lane. It allows all the turns of a breadth-first tree.
BufferOrder up_down_order(const SwitchGraph& graph, const EscapeTree& tree, std::size_t lanes);

/// Those that traffic on SL 0 makes along the tree, marked as essential.
std::vector<WeightedDependency> dependencies_along(const EscapeTree& tree, const Turns& turns, const LanePlan& plan);

}  // namespace ibweave::deadlock
