// What the switches hold. OpenSM keeps a copy of each block that a switch has acknowledged, but never asks for one, so
// that copy is wrong at the start, after standing by, and for a switch that has been away.
#pragma once

#include <optional>

#include "opensm_api.h"
#include "tables/routing.h"

namespace ibweave::opensm {

/// Has those switches send their tables, or `all`, and waits for them. Without the lock.
void fetch_tables(osm_opensm_t& opensm, bool all);

/// None if some block has not come.
std::optional<ForwardingTables> held_tables(const Fabric& fabric, const osm_subn_t& subnet);

/// The same for the SL2VL rows between cabled ports, which take a packet each. One that does not come drops all.
void fetch_sl2vl(osm_opensm_t& opensm, const Fabric& fabric);
Sl2VlTables held_sl2vl(const Fabric& fabric, const osm_subn_t& subnet);

/// How many entries a switch has room for.
inline std::size_t capacity_of(const osm_switch_t* sw) { return be16toh(sw->switch_info.lin_cap); }

}  // namespace ibweave::opensm
