// How a switch's port numbers lie on its front panel.
#pragma once

#include <cstddef>

#include "fabric/fabric.h"

namespace ibweave {
inline namespace fabric {

/// How many consecutive ports share one cage, and so one module: 2 on NDR and XDR switches and on a split HDR switch, 4
/// on a split NDR switch, and otherwise 1. It goes by the number of ports and their speed. O(ports).
std::size_t ports_per_cage(const Fabric& fabric, SwitchId id);

}  // namespace fabric
}  // namespace ibweave
