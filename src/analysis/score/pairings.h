#pragma once

#include <cstdint>
#include <vector>

#include "fabric/fabric.h"

namespace ibweave::analysis {

/// The random pairings by which effective bisection bandwidth is measured. They depend only on the hosts' LIDs.
struct Pairings {
  explicit Pairings(const Fabric& fabric);

  std::vector<EndpointId> hosts;  ///< by rising LID
  /// For each pairing and place in `hosts`, the partner's place; hosts.size() for the odd one out.
  std::vector<std::vector<std::uint16_t>> partners;
};

}  // namespace ibweave::analysis
