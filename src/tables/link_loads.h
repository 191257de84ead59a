// How many routes of all-to-all traffic each link carries. The greatest count is the edge-forwarding index.
//
// Senders move towards 64 destinations at a time, as vectors, and merge where they meet. O(LIDs x switches x the
// longest route), and the same on any number of threads. link_sharing.h counts flows that are given one by one.
#pragma once

#include <cstdint>
#include <span>

#include "fabric/fabric.h"
#include "tables/forwarding_tables.h"

namespace ibweave {
inline namespace tables {

/// For each switch port, the ordered host pairs whose route leaves by it for another switch.
using LinkLoads = IdVector<PortId, std::uint64_t>;

/// Follows the routes to each host's first LID. A broken route counts as far as it gets, but not at all if some
/// route to that host goes round in a loop.
LinkLoads count_routes(const Fabric& fabric, const ForwardingTables& tables);

/// The same for the routes from only these hosts, to the LID at `lid_offset` of every host that has so many. No switch
/// is read that they do not reach.
LinkLoads count_routes(const Fabric& fabric, const ForwardingTables& tables, std::span<const EndpointId> senders,
                       std::size_t lid_offset);

/// The link with the most routes; none if no route crosses between switches.
PortId busiest_link(const LinkLoads& loads);

}  // namespace tables
}  // namespace ibweave
