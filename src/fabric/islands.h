// The connected components of a fabric's switches. Each plane of a multi-plane fabric is one.
#pragma once

#include <span>
#include <vector>

#include "fabric/ids.h"

namespace ibweave {
inline namespace fabric {

class Fabric;

/// Fabric::islands() has those of the whole fabric.
struct Islands {
  Islands() = default;
  /// Without the cables whose two ends are marked in `left_out`. O(switch ports).
  explicit Islands(const Fabric& fabric, const IdVector<PortId, bool>& left_out = {});

  [[nodiscard]] bool joins(SwitchId a, SwitchId b) const { return of[a] == of[b]; }
  /// Whether no two of these switches are on one island.
  [[nodiscard]] bool separates(std::span<const SwitchId> some) const;

  std::vector<std::vector<SwitchId>> switches;  ///< by island, the largest first; each in rising order
  std::vector<std::size_t> hosts;               ///< by island; a host counts in each of its planes
  IdVector<SwitchId, std::size_t> of;
};

}  // namespace fabric
}  // namespace ibweave
