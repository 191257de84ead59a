// The second half of minhop, dor, updn and dnup: each switch picks one of its best ports for each LID.
//
// A switch counts the routes that it has sent through each port and prefers the lowest count. It knows nothing of the
// other switches' choices, nor of how much traffic an entry carries.
#pragma once

#include <cstdint>

#include "engines/classic/min_hop_tables.h"
#include "support/control.h"
#include "tables/forwarding_tables.h"

namespace ibweave::engines {

/// dor keeps to the neighbour behind the first best port.
enum class Spread : std::uint8_t { kOverAllPorts, kOverParallelCables };

ForwardingTables choose_ports(const Fabric& fabric, const MinHopTables& min_hops, Spread spread,
                              const PortChoiceOptions& options, const Control& control);

}  // namespace ibweave::engines
