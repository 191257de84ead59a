// On a small fabric, chance decides much, and a simple engine can happen to do better than a careful one. So there auto
// also tries OpenSM's engines and its own fast effort, and takes the routes that fall least short of the best.
#pragma once

#include <optional>
#include <string_view>

#include "engines/auto/auto_engine.h"

namespace ibweave::engines {

struct Rival {
  std::string_view name;
  Routing routing;        ///< safe for all LIDs in one lane, with an escape tree, unless it is the fast effort's
  bool is_intact = true;  ///< no route to a host had to change for that
};

/// Nothing if `own` is nearly the best. `graph` must hold all cables between switches, and all hosts are taken as
/// alike.
std::optional<Rival> find_better_rival(const SwitchGraph& graph, const Routing& own, const AutoOptions& options,
                                       const Control& control);

}  // namespace ibweave::engines
