// Sorts each switch's ways in by the lanes that they give SL 0, so that the proof by rows need not know by which port a
// packet came, but only by which class.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "verify/switch_model.h"

namespace ibweave::verify {

struct LaneClasses {
  using Set = std::uint8_t;  ///< a bit for each class

  /// What a port does with a packet that turns back through it sets no class, since that is a forwarding loop. So
  /// for that way out, a second port stands for the class.
  struct Examples {
    PortNumber first;
    PortNumber second;  ///< none if the class has one port

    [[nodiscard]] PortNumber for_way_out(PortNumber out) const {
      return out == first && second.valid() ? second : first;
    }
  };

  IdVector<PortId, Set> of;  ///< empty for a port that nothing comes in by
  IdVector<SwitchId, std::vector<Examples>> examples;
  IdVector<SwitchId, Set> of_endpoints;
};

/// Nothing unless all unicast packets have SL 0, every row that they could need is known and drops nothing, links to
/// endpoints are on lane 0, and no switch has more classes than a Set holds. O(turns).
std::optional<LaneClasses> find_lane_classes(const SwitchModel& model);

}  // namespace ibweave::verify
