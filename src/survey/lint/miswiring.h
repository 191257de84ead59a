// The difference between the cables that join an island's switches and those that its regularities call for.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "survey/lint/port_habits.h"

namespace ibweave {

struct CableGap {
  Vertex near;            ///< in a tree, the lower end
  Vertex far;             ///< none if that is not known
  bool doubtful = false;  ///< so many switches lack the same that it may be meant
};

struct Miswiring {
  std::vector<Channel> surplus;
  std::vector<CableGap> gaps;
};

Miswiring compare_with_tree(const SwitchGraph& graph, const Tiers& tiers, const PortHabits& habits);

/// A grid is compared with the whole grid, and anything else by degrees.
Miswiring compare_with_flat_network(const SwitchGraph& graph, const PortHabits& habits);

/// For the cables from `near` to `far` where no more is known than that peers have equally many. `counts` picks those
/// cables, in both directions. The two sets are the same or apart.
void compare_degrees(const SwitchGraph& graph, std::span<const Vertex> near, std::span<const Vertex> far,
                     const std::function<bool(Channel)>& counts, const PortHabits& habits, Miswiring& wiring);

}  // namespace ibweave
