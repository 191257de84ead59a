// Small fabrics of every kind, for property tests.
#pragma once

#include <cstddef>
#include <cstdint>

#include "fabric/fabric.h"
#include "generate/blueprint.h"
#include "support/random.h"

namespace ibweave::test {

struct FabricVariety {
  std::size_t max_lmc = 2;
  bool failures = true;  ///< without them a fabric stays whole, and so cannot shrink
  bool islands = true;   ///< whether failures may split the fabric
  /// Hosts on any switch, dual-port hosts, aggregation nodes, and stray, loopback and slow cables.
  bool oddities = true;
  bool routers = true;  ///< among the oddities
};

/// Any family, at up to 50 switches.
generate::Blueprint random_blueprint(Random& random);

/// Inside a RapidCheck property, the fabric becomes one of the values drawn: if the property fails, it loses switches,
/// hosts and cables for as long as the failure stays, and is printed. Elsewhere the seed alone decides.
Fabric random_fabric(std::uint64_t seed, const FabricVariety& variety = {});

}  // namespace ibweave::test
