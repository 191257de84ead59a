// A routing in the form that page/trace.js walks.
#pragma once

#include <string>
#include <vector>

#include "tables/routing.h"

namespace ibweave::report {

/// The two texts are zlib streams in Base64.
struct PackedRoutes {
  /// Those that have their entries here: all, or if they do not fit each host's first, or else none.
  std::vector<Lid> lids;
  /// For each switch, its port for each of those LIDs. With groups, the low bytes of each entry's place in `port_sets`
  /// follow, and then the high bytes.
  std::string tables;
  std::vector<PortSet> port_sets;
  /// For each switch, the LID from which a missing entry is one that the dump lacks.
  std::vector<Lid> unknown_from;
  /// The path SLs and SL2VL tables as JSON. Empty if every packet stays on lane 0.
  std::string lanes;
};

/// The texts take at most `room` bytes together. `adapts` is Routing::adapts().
PackedRoutes pack_routes(const Fabric& fabric, const Routing& routing, bool adapts, std::size_t room);

}  // namespace ibweave::report
