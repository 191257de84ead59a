// A connection keeps the SL that it was opened with, so a pair of hosts must keep its SL for as long as both are up.
#pragma once

#include <cstdint>

#include "tables/routing.h"

namespace ibweave::engines {

/// Gives SLs to the ports that `previous` knows nothing of, and SL2VL rows to new pairs of ports. Each takes after a
/// neighbour. That is only a guess, since routes are then made to fit. No pair that had a route gets another SL.
void complete_lanes(const Fabric& fabric, const Routing& previous, Routing& routing);
/// The rows alone.
Sl2VlTables complete_sl2vl(const Fabric& fabric, const Routing& previous);

struct KeptSls {
  PathSls sls;
  std::uint64_t unlike_fresh = 0;  ///< paths
};

/// The SLs of `fresh`, but the old ones between hosts and routers that `previous` has routes to.
KeptSls keep_sls(const Fabric& fabric, const Routing& previous, const PathSls& fresh);

}  // namespace ibweave::engines
