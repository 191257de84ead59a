// Whether routes that work can lose packets while each switch may use its old or its new entry.
#pragma once

#include <cstdint>

#include "tables/routing.h"

namespace ibweave::verify {

/// Of the routes from a switch to a LID that arrive under the old tables.
struct Interruptions {
  std::uint64_t passing = 0;  ///< those that some mixture may lose, but for the ones below
  std::uint64_t lasting = 0;  ///< those that `goal` does not deliver either
};

/// `goal` is where a series of updates ends. Lanes are ignored. It costs a walk for each LID whose entries differ.
Interruptions count_interruptions(const Fabric& fabric, const ForwardingTables& before, const ForwardingTables& after,
                                  const ForwardingTables& goal);

}  // namespace ibweave::verify
