// Forwarding tables that owe nothing to the engines, and a plain way to follow them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fabric/fabric.h"
#include "tables/forwarding_tables.h"

namespace ibweave::test {

/// Shortest paths. Of several ports, seed 0 takes the lowest, and any other one at random for each LID.
ForwardingTables shortest_tables(const Fabric& fabric, std::uint64_t seed = 0);

/// Every link from `from` to the owner of `lid`, the hosts' own included; nothing if the packet does not arrive.
std::optional<std::vector<PortId>> links_to(const Fabric& fabric, const ForwardingTables& tables, EndpointId from,
                                            Lid lid);

/// Writes an opensm-lfts.dump.
std::string tables_text(const Fabric& fabric, const ForwardingTables& tables);

}  // namespace ibweave::test
