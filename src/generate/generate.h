// Turns a blueprint into a Fabric: hands out GUIDs and LIDs, then lets equipment fail.
#pragma once

#include <cstddef>
#include <cstdint>

#include "fabric/fabric.h"
#include "generate/blueprint.h"

namespace ibweave::generate {

/// With the same seed, more failures give the same fabric at a later time: what had failed stays so, and what is left
/// keeps its GUIDs, LIDs and ports.
struct Failures {
  std::size_t cables = 0;    ///< between switches, besides those of failed switches
  double cable_percent = 0;  ///< more of them, as a share of the whole fabric's
  std::size_t switches = 0;  ///< those without hosts go first; hosts go with their switch
};

struct GenerateOptions {
  std::uint64_t seed = 1;
  /// As in a real fabric, GUIDs and LIDs say nothing of position. Otherwise they rise in the blueprint's order.
  bool shuffle_addresses = true;
  bool shuffle_ports = false;
  std::size_t lmc = 0;  ///< of all but switches
  Link link{.width = 4, .speed = Speed::kEdr};
  /// As before a subnet manager's first sweep. The Fabric then has LIDs that are marked as assigned.
  bool without_lids = false;
  /// One on an extra port of every switch.
  bool aggregation_nodes = false;
  Failures failures;
};

/// Throws InputError if the LIDs do not suffice, or more should fail than there is.
Fabric generate(Blueprint plan, const GenerateOptions& options = {});

}  // namespace ibweave::generate
