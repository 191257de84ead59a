// The common shapes of fabric. Hosts take a switch's first ports. Impossible sizes throw InputError.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "generate/blueprint.h"

namespace ibweave::generate {

/// A parallel-ports generalised fat tree (PGFT). Each list starts at the leaves.
///
/// {.down = {18, 36}, .up = {18}} is 36 leaves with 18 hosts each, under 18 spines.
struct TreeShape {
  std::vector<std::size_t> down;      ///< per level: the hosts of a leaf, then the switches below a switch
  std::vector<std::size_t> up;        ///< per level but the top: the switches above a switch
  std::vector<std::size_t> parallel;  ///< per level but the top: cables to each of those; empty means 1 throughout
};

/// The largest tree with full bisection that switches of `radix` ports make.
TreeShape full_tree_shape(std::size_t radix, std::size_t levels);

/// Switches are called leaf0, spine0, core0, tier4-0 and so on, numbered pod by pod.
Blueprint fat_tree(const TreeShape& shape);

/// A fat tree whose servers have `rails` adapters each, cabled to as many leaves in a row.
Blueprint rail_tree(const TreeShape& shape, std::size_t rails);

/// A two-level tree that grew unplanned: a third to all of `hosts` on each leaf, half the uplinks on a fifth of the
/// leaves, two storage servers on every third spine, and one cable between two leaves.
Blueprint ragged_tree(std::size_t leaves, std::size_t spines, std::size_t hosts, std::uint64_t seed);

/// Leaves under director switches. A line card is one chip, with half its ports facing out.
struct DirectorShape {
  std::size_t leaves = 0;
  std::size_t hosts = 0;  ///< per leaf
  std::size_t directors = 1;
  std::size_t radix = 36;  ///< of every chip. A leaf shares half as many uplinks evenly among the directors
  std::size_t levels = 3;  ///< with 4, a director is a three-level tree itself, and has whole pods of line cards
  // The next three are per director. Its other slots hold no card.
  std::size_t empty_cards = 0;
  std::size_t storage = 0;        ///< hosts that are plugged into its last line cards
  std::size_t side_switches = 0;  ///< small leaves that hang off those
  bool is_loose = false;          ///< uplinks go wherever there is room, not to one card after the other
};
/// Chips are called director0/L01/U1 on line cards, M01 above those with 4 levels, and S01 on top. They share their
/// director's system GUID.
Blueprint director_tree(const DirectorShape& shape, std::uint64_t seed);

// In the following, `hosts` is per switch. Switches are called by their coordinates, as in sw2.0.5.

Blueprint mesh(const std::vector<std::size_t>& sizes, std::size_t hosts);
/// One size makes a ring. An axis of size 2 has two parallel cables.
Blueprint torus(const std::vector<std::size_t>& sizes, std::size_t hosts);
Blueprint hypercube(std::size_t dimensions, std::size_t hosts);
/// Switches that differ in one coordinate are neighbours.
Blueprint hyperx(const std::vector<std::size_t>& sizes, std::size_t hosts);

struct DragonflyShape {
  std::size_t switches = 0;      ///< per group, all joined to each other
  std::size_t hosts = 0;         ///< per switch
  std::size_t global_links = 0;  ///< per switch
  std::size_t groups = 0;        ///< 0 is the most possible; with fewer, each pair gets as many cables as fit
};
/// Switch 2 of group 5 is sw5.2.
Blueprint dragonfly(const DragonflyShape& shape);

struct DragonflyPlusShape {
  std::size_t groups = 0;
  std::size_t leaves = 0;  ///< per group
  std::size_t spines = 0;  ///< per group
  std::size_t hosts = 0;   ///< per leaf
};
/// Each group is a two-level tree (leaf5.2, spine5.0); spines of the same number are all joined to each other.
Blueprint dragonfly_plus(const DragonflyPlusShape& shape);

/// The McKay-Miller-Siran graph of an odd prime: 2 * prime^2 switches, at most two cables apart.
Blueprint slim_fly(std::size_t prime, std::size_t hosts);

/// Random rings through all switches, laid over each other until each switch has `degree` cables to others.
Blueprint random_graph(std::size_t switches, std::size_t degree, std::size_t hosts, std::uint64_t seed);

}  // namespace ibweave::generate
