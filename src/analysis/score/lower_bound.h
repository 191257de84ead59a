// How many routes the busiest link must carry under any tables that connect all hosts that cables connect.
//
// Two arguments give bounds, and the highest is kept.
// Cut: the routes from the hosts of a set of switches to all other hosts must share the links that leave the set.
// Volume: each route is at least as long as a shortest path, and all their hops must share all links.
// Tables forward by destination, so the hosts of one switch travel together, and both round up to whole such groups.
#pragma once

#include <cstddef>
#include <cstdint>

#include "fabric/workload.h"

namespace ibweave::analysis {

struct LowerBound {
  std::uint64_t routes = 0;
  double weighted_routes = 0;

  // The argument for `routes`: `demand` routes, or hops, share `links` directed links.
  std::uint64_t demand = 0;
  std::size_t links = 0;
  std::size_t cut_switches = 0;  ///< 0 for the argument by volume
  SwitchId cut_member;

  /// For routes that may fork, and so are not rounded up.
  double spread_routes = 0;
  double weighted_spread_routes = 0;
};

/// O(switches with hosts x cables).
LowerBound busiest_link_bound(const Fabric& fabric);

}  // namespace ibweave::analysis
