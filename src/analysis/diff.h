// What changes between two routings of one fabric.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/flows.h"
#include "tables/changes.h"
#include "tables/routing.h"

namespace ibweave::analysis {

struct TableChanges {
  std::uint64_t entries = 0;       ///< for LIDs in use
  std::uint64_t host_entries = 0;  ///< those of them for hosts' LIDs
  std::uint64_t blocks = 0;
  std::uint64_t unknown_entries = 0;  ///< not compared, since a partial table lacks them
};

struct ChangedSwitch {
  SwitchId id;
  TableChanges changes;
};

/// An entry whose choices differ, in more than its static port.
struct ChangedChoices {
  SwitchId at;
  Lid lid;
  PortSet before;
  PortSet after;
};

/// Pairs are ordered pairs of hosts. Each counts once, however many LIDs it has. Where switches choose, a pair moves if
/// its set of ways changes, and arrives if all of them do.
struct RoutingDiff {
  TableChanges total;
  std::vector<ChangedSwitch> switches;  ///< the most entries first
  FlowTally moved;                      ///< a packet meets a changed entry
  FlowTally broken;                     ///< those of them that arrive before, but not after
  FlowTally mended;                     ///< and the reverse
  std::uint64_t pairs_with_other_sl = 0;
  std::uint64_t sl2vl_rows = 0;
  std::uint64_t choice_entries = 0;
  std::vector<ChangedChoices> choices;  ///< the first of each switch
};

/// A pass over the tables, then a few walks for each switch with hosts and each host whose entries differ.
RoutingDiff diff_routings(const Fabric& fabric, const Routing& before, const Routing& after);

}  // namespace ibweave::analysis
