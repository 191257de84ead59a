// What a repair learns by reading all the old entries: the turns that they take, and the routes on each link. Kept, it
// lets each of many repairs of the same tables read only the entries that its lost cables concern.
#pragma once

#include "deadlock/turn_scan.h"
#include "tables/counted_tables.h"

namespace ibweave::engines {

/// Of one island, and tables in which no route between hosts runs in a loop. Both must outlive it.
struct Survey {
  Survey(const Fabric& fabric, const ForwardingTables& tables)
      : counted(fabric, tables), graph(fabric), turns(graph), scan(deadlock::scan_turns(turns, tables)) {}
  Survey(const Survey&) = delete;
  Survey& operator=(const Survey&) = delete;
  ~Survey() = default;

  CountedTables counted;
  SwitchGraph graph;
  deadlock::Turns turns;
  deadlock::TurnScan scan;
};

}  // namespace ibweave::engines
