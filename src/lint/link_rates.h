// Finds links that are narrower or slower than they should be, and tells the faulty from the merely old.
#pragma once

#include <string>
#include <vector>

#include "fabric/fabric.h"

namespace ibweave::lint {

struct SlowLink {
  PortId cable;  ///< as in Fabric::cables()
  Link due;
  bool is_faulty = false;
  bool is_by_support = false;  ///< `due` is what its ends support, and not what its peers run at
};

/// `level_of` is 0 outside trees.
std::vector<SlowLink> find_slow_links(const Fabric& fabric, const IdVector<SwitchId, std::size_t>& level_of);

double share_of_due(const Fabric& fabric, const SlowLink& slow);
/// "runs at 4xDDR, its peers at 4xQDR".
std::string describe(const Fabric& fabric, const SlowLink& slow);

}  // namespace ibweave::lint
