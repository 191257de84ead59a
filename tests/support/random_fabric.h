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
  bool failures = true;
  bool islands = true;  ///< whether failures may split the fabric
  /// Hosts on any switch, dual-port hosts, aggregation nodes, and stray, loopback and slow cables.
  bool oddities = true;
  bool routers = true;  ///< among the oddities
};

/// Any family, at up to 50 switches.
generate::Blueprint random_blueprint(Random& random);

Fabric random_fabric(std::uint64_t seed, const FabricVariety& variety = {});

}  // namespace ibweave::test
