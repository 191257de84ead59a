// The difference between the cables that join an island's switches and those that its regularities call for.
//
// An error-tolerant graph matching, but with no model given: each bundle of cables is compared with what most of its
// peers have. About O(turns).
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "topology/grid.h"
#include "topology/miswiring/port_conventions.h"

namespace ibweave::topology {

struct CableGap {
  Vertex near;            ///< in a tree, the lower end
  Vertex far;             ///< none if that is not known
  bool doubtful = false;  ///< so many switches lack the same that it may be meant
};

struct Miswiring {
  std::vector<Channel> surplus;
  std::vector<CableGap> gaps;
};

/// The cables that are clearly missing, and whose two ends are known.
inline std::size_t count_missing(const Miswiring& wiring) {
  return static_cast<std::size_t>(
      std::ranges::count_if(wiring.gaps, [](const CableGap& gap) { return gap.far.valid() && !gap.doubtful; }));
}

Miswiring compare_with_tree(const SwitchGraph& graph, const Tiers& tiers, const PortConventions& conventions);

/// A grid is compared with the whole grid, and anything else by degrees.
Miswiring compare_with_flat_network(const SwitchGraph& graph, const std::optional<Grid>& grid,
                                    const PortConventions& conventions);

/// For the cables from `near` to `far` where no more is known than that peers have equally many. `counts` picks those
/// cables, in both directions. The two sets are the same or apart.
void compare_degrees(const SwitchGraph& graph, std::span<const Vertex> near, std::span<const Vertex> far,
                     const std::function<bool(Channel)>& counts, const PortConventions& conventions, Miswiring& wiring);

}  // namespace ibweave::topology
