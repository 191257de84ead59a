// Everything that decides how packets cross a fabric, as plain data.
#pragma once

#include <vector>

#include "fabric/fabric.h"
#include "tables/forwarding_tables.h"
#include "tables/lanes.h"

namespace ibweave {

inline constexpr Lid kFirstMulticastLid{0xc000};

/// A switch copies a packet for `mlid` to each of its ports in the tree but the one that it came in by.
struct MulticastTree {
  Lid mlid;
  Sl sl{0};
  std::vector<PortId> ports;  ///< of switches, in rising order

  bool operator==(const MulticastTree&) const = default;
};

struct Routing {
  ForwardingTables tables;
  PathSls path_sls;
  Sl2VlTables sl2vl;
  std::vector<MulticastTree> multicast;
  /// The hosts in the order in which ranks suit these tables. "None" marks an empty place that keeps later hosts in
  /// step.
  std::vector<EndpointId> host_order;
  /// One end of each cable of a spanning forest whose turns cannot close a credit loop with the unicast routes on SL 0,
  /// so that multicast groups can be joined later. Empty if the engine reserved none.
  std::vector<PortId> reserved_tree;

  bool operator==(const Routing&) const = default;
};

}  // namespace ibweave
