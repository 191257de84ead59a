// How many routes of all-to-all traffic each link carries. The greatest count is the edge-forwarding index.
//
// Senders move towards 64 destinations at a time, as vectors, and merge where they meet. O(LIDs x switches x the
// longest route), and the same on any number of threads. link_sharing.h counts flows that are given one by one.
#pragma once

#include <cstdint>
#include <span>

#include "fabric/fabric.h"
#include "tables/next_hops.h"

namespace ibweave {
inline namespace tables {

/// For each switch port, the ordered host pairs whose route leaves by it for another switch.
using LinkLoads = IdVector<PortId, std::uint64_t>;

/// Follows the routes to each host's first LID. A broken route counts as far as it gets, but not at all if some
/// route to that host goes round in a loop.
LinkLoads count_routes(const Fabric& fabric, const ForwardingTables& tables);

/// Whether any route to a LID passes through a switch, or starts there.
class Passages {
 public:
  explicit Passages(const Fabric& fabric)
      : words_(fabric.top_lid().index() / kDestinationsPerBlock + 1, fabric.switches().size(), std::uint64_t{0}) {}

  /// A bit for each LID of the block that holds `lid`. Different blocks may be changed at once.
  [[nodiscard]] std::uint64_t block(SwitchId at, Lid lid) const {
    return words_.row(lid.index() / kDestinationsPerBlock)[at.index()];
  }
  void add_block(SwitchId at, Lid first, std::uint64_t bits) {
    words_.row(first.index() / kDestinationsPerBlock)[at.index()] |= bits << first.index() % kDestinationsPerBlock;
  }
  void add(SwitchId at, Lid lid) { add_block(at, lid, 1); }

 private:
  Matrix<std::uint64_t> words_;
};

/// As count_routes() above, from only these hosts, to the LID at `lid_offset` of every host that has so many. No switch
/// is read that they do not reach. `passages` is told of those that they do, if it is given.
LinkLoads count_routes(const Fabric& fabric, const ForwardingTables& tables, std::span<const EndpointId> senders,
                       std::size_t lid_offset, Passages* passages = nullptr);

/// The link with the most routes; none if no route crosses between switches.
PortId busiest_link(const LinkLoads& loads);

}  // namespace tables
}  // namespace ibweave
