// Failures under the model of adaptive routing in score/even_spreading.h.
#pragma once

#include "analysis/whatif/aftermath.h"

namespace ibweave::analysis {

/// With nothing `failed`, the fabric as it is. `off_rule`, if given, gets the pairs that the model lets turn.
Aftermath examine_with_spreading(const Fabric& fabric, const Equipment& failed, std::uint64_t* off_rule = nullptr);

}  // namespace ibweave::analysis
