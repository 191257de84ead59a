// Cables whose link is up, but not Active.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "fabric/fabric.h"
#include "support/error.h"

namespace ibweave {
inline namespace fabric {

/// What a file says of the states of its cables, while its fabric is assembled.
class ListedLinkStates {
 public:
  /// For each time that a cable is listed. It is known by the end with the lower id.
  void add(PortId cable, LinkState state, const Location& origin);

  /// Records the states in `capture`, and returns the inactive cables that active ones can stand in for.
  std::vector<PortId> heed(const Fabric& fabric, Capture& capture, Warnings& warnings);

 private:
  std::map<PortId, Location> inactive_;
  bool any_active_ = false;
  bool all_given_ = true;
};

/// One end of each inactive cable that is part of the fabric.
std::vector<PortId> inactive_cables_in(const Fabric& fabric);

/// The fabric as it is cabled, whatever the state of its links. It has the same ids.
const Fabric& as_cabled(const Fabric& fabric, std::optional<Fabric>& storage);

}  // namespace fabric
}  // namespace ibweave
