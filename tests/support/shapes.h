#pragma once

#include <string>

#include "generate/generate.h"
#include "topology/shape.h"

namespace ibweave::test {

/// What the largest island is called, with its ports shuffled.
inline std::string shape_of(const generate::Blueprint& plan, const generate::Failures& failures = {},
                            std::uint64_t seed = 1) {
  const Fabric fabric = generate::generate(plan, {.seed = seed, .shuffle_ports = true, .failures = failures});
  const SwitchGraph graph(fabric, fabric.islands().switches.front());
  return topology::describe(graph, topology::find_shape(graph));
}

}  // namespace ibweave::test
