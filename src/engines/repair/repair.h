// Brings anyone's old tables up to date with the fabric, and moves as little as it can.
//
// Routes that work stay, unless one must move to prevent a credit loop, or a cable has returned and stands idle. Pairs
// keep their SLs. The result carries all LIDs safely, as auto's does.
#pragma once

#include <cstdint>
#include <optional>

#include "engines/auto/auto_engine.h"

namespace ibweave::engines {

struct RepairOptions {
  /// With a budget, only the entries change that must, and then those that help most, until so many entries for hosts'
  /// LIDs have changed in all.
  std::optional<std::uint64_t> max_changes;
  /// Old tables that use more lanes are replaced.
  std::optional<std::size_t> lane_limit;
  /// Whether routes that work should move, if need be, to make room for an escape tree. Otherwise the result may lack
  /// one.
  bool with_escape_tree = false;
  /// The escape tree passes through these only where there is no other way.
  std::vector<SwitchId> without_multicast;
};

/// `previous` is indexed by `fabric`: see read_routing and carry_over. Of `steering`, only what to avoid applies,
/// unless the old tables cannot be used and the fabric is routed afresh. A note then says so.
Solution repair(const Fabric& fabric, const Routing& previous, const AutoOptions& steering,
                const RepairOptions& options = {}, const Control& control = {});

}  // namespace ibweave::engines
