// The steps of find_levels(): guess some leaves, propagate levels from them, and refine those.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "fabric/chassis.h"
#include "topology/levels.h"
#include "topology/neighbours.h"

namespace ibweave::topology {

/// Whether the switch has at least one host for every two cables to other switches.
inline bool is_full_of_hosts(const SwitchGraph& graph, Vertex v) {
  return 2 * graph.hosts(v).size() >= graph.out(v).size();
}

/// Whether each switch has hosts, and is not much closer to all the others than most switches with hosts are. Having
/// hosts does not make a leaf: storage sits on spines and line cards, and small switches hang off the side. The graph
/// must be connected and have hosts.
IdVector<Vertex, bool> find_possible_leaves(const SwitchGraph& graph);

/// Those of `switches` that have about as many hosts and neighbours as is usual among them. The rest of the leaves are
/// better found from above.
std::vector<Vertex> typical_leaves(const SwitchGraph& graph, const Neighbours& neighbours,
                                   std::vector<Vertex> switches);

using Parity = IdVector<Vertex, int>;  ///< 1 or -1; 0 while undecided

/// Every cable of a tree joins an even level to an odd one, wherever the hosts are plugged in. This is a local search
/// for a maximum cut: two colours for the switches of a connected graph, such that few cables join equal ones, and none
/// if the graph is bipartite. Nothing if more than one cable in eight would. O(channels).
std::optional<Parity> find_parity(const SwitchGraph& graph);

/// Gives each switch a level, working outwards from `leaves` over the cables in `neighbours`. Nothing if they do not
/// reach every switch, or if the levels would zigzag. O(turns).
std::optional<LevelOf> propagate_levels(const SwitchGraph& graph, const Neighbours& neighbours,
                                        const IdVector<Vertex, bool>& may_be_leaf, const ChassisMap& chassis,
                                        std::span<const Vertex> leaves);

/// One wrong cable misleads a search from the leaves: from a leaf to a core, it makes a spine of the core. So each
/// switch that has a misfit cable moves to the level where it has the fewest, as in min-conflicts. False if none moved.
bool refine_levels(const SwitchGraph& graph, const Neighbours& neighbours, LevelOf& level_of);

}  // namespace ibweave::topology
