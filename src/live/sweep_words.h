// What the log says about a sweep.
#pragma once

#include <string>

#include "live/subnet_router.h"

namespace ibweave::live {

struct FabricChanges {
  std::string text;  ///< "-1 cable, +2 hosts"; empty if there is none
  bool has_loss = false;
};

FabricChanges compare_fabrics(const Fabric& before, const Fabric& after);

/// "entries moved: 304 in 0.021 s; safe in 1 lane; hitless in 2 stages".
std::string describe(const Rollout& rollout, std::optional<std::uint64_t> changed, double seconds);

/// Empty if there are none.
std::string describe_small_tables(const Discovery& sweep);

}  // namespace ibweave::live
