#pragma once

#include <optional>
#include <vector>

#include "tables/routing.h"

namespace ibweave::live {

/// Who has sent the switches their tables.
enum class LastRouter : std::uint8_t {
  kThisOne,
  kUnknown,      ///< at the start, or after another engine has had to route
  kOtherMaster,  ///< or perhaps so, since there is another subnet manager
};

/// What a subnet manager has discovered.
struct Discovery {
  Fabric fabric;
  /// What the links between switches have; 1 if the subnet manager does not set SL2VL tables.
  std::size_t lanes = 1;
  std::vector<SwitchId> without_multicast;
  /// Those whose tables end below the top LID.
  std::vector<SwitchId> too_small;
  /// What the switches hold. None if any has not said.
  std::optional<ForwardingTables> held;
  /// Asked for only at a take-over, and only if those tables need lanes.
  Sl2VlTables held_sl2vl;
  LastRouter last_router = LastRouter::kThisOne;
  Guid port{};  ///< the subnet manager's
};

}  // namespace ibweave::live
