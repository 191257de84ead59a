// Brings anyone's old tables up to date with the fabric.
//
// A failure is mended by moving as little as can be: see Mending. But greedy moves forget where they came from, and
// would wear the balance out. So when equipment returns or joins, the fabric is also routed afresh. Those routes are
// taken if they are near, which undoes what the failure moved, or if the mended ones lag behind them. Pairs of hosts
// keep their SLs. The result carries all LIDs safely, as auto's does.
#pragma once

#include <cstdint>
#include <optional>

#include "engines/auto/auto_engine.h"

namespace ibweave::engines {

struct Survey;

/// How far routes that work may move, beyond what safety demands.
enum class Renewal : std::uint8_t {
  kNone,
  kLocal,     ///< onto cables that have returned
  kOnReturn,  ///< or to fresh routes, if something has returned, or the mending has made a hot spot
  kIfBehind,  ///< or whenever they lag
  kAlways,    ///< to fresh routes, even if that changes SLs
};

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
  Renewal renewal = Renewal::kOnReturn;
  /// Of tables on a fabric that has since lost cables by Fabric::without(), and is still one island. It saves time if
  /// those are the old tables, and changes no result.
  const Survey* survey = nullptr;
};

/// `previous` is indexed by `fabric`: see read_routing and carry_over. Of `steering`, only what to avoid applies to a
/// mending. The first note says which way was taken.
Solution repair(const Fabric& fabric, const Routing& previous, const AutoOptions& steering,
                const RepairOptions& options = {}, const Control& control = {});

/// route_auto(), with the escape tree that `options` ask for.
Solution route_afresh(const Fabric& fabric, const AutoOptions& steering, const RepairOptions& options,
                      const Control& control);

}  // namespace ibweave::engines
