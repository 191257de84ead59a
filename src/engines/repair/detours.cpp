#include "engines/repair/detours.h"

#include "engines/repair/mending.h"

namespace ibweave::engines {

std::optional<ForwardingTables> with_detours(const Fabric& fabric, const Routing& routing,
                                             const ForwardingTables& other, const ForwardingTables* beside,
                                             const Control& control) {
  const AutoOptions steering;
  const RepairOptions options{.max_changes = 0};
  Mending mending(fabric, routing, steering, options, control);
  mending.leave_room_for(other, Room::kDifferences);
  if (beside != nullptr) mending.leave_room_for(*beside, Room::kAllTurns);
  std::optional<Solution> solution = mending.run();
  return solution ? std::optional(std::move(solution->routing.tables)) : std::nullopt;
}

}  // namespace ibweave::engines
