// Everything that decides how packets cross a fabric, as plain data.
#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "fabric/fabric.h"
#include "tables/adaptive_groups.h"
#include "tables/forwarding_tables.h"
#include "tables/lanes.h"

namespace ibweave {
inline namespace tables {

inline constexpr Lid kFirstMulticastLid{0xc000};

/// A switch copies a packet for `mlid` to each of its ports in the tree but the one that it came in by.
struct MulticastTree {
  Lid mlid;
  Sl sl{0};
  std::vector<PortId> ports;  ///< of switches, in rising order

  bool operator==(const MulticastTree&) const = default;
};

/// What the files of a routing leave open, and what their reader had to take for granted. All is safe to print.
struct Provenance {
  /// Which files are incomplete, and where.
  std::vector<std::string> gaps;
  std::vector<std::string> assumptions;
  /// The switches that have no table at all in the files, and the gap that says so.
  std::vector<SwitchId> missing_tables;
  std::string missing_tables_gap;
  /// The files have tables, or entries, for what the fabric lacks.
  bool has_other_switches = false;
  bool has_other_lids = false;
  /// An opensm-sl2vl.dump with lane 0 throughout, which was not used: OpenSM also writes that when it has set no lanes.
  std::string unused_sl2vl_file;
  /// A file beside the tables that shows adaptive routing, if the routing lacks the groups.
  std::string adaptive_file;
  /// Says which switches have several private tables. Their entries are unknown, since no file shows who takes which.
  std::string private_tables;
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
  /// so that multicast groups can be joined later. Empty if the engine kept none.
  std::vector<PortId> escape_tree;

  /// None for what an engine has made.
  std::optional<Provenance> provenance;
  /// Empty for static tables, which are all that an engine makes.
  AdaptiveGroups groups;

  /// The static port and those of the entry's group.
  [[nodiscard]] PortSet choices(SwitchId id, Lid lid) const {
    PortSet ports = groups.empty() ? PortSet() : groups.ports(id, lid);
    ports.add(tables.port(id, lid));
    return ports;
  }
  /// Whether some entry's group has another port than the static one.
  [[nodiscard]] bool adapts(const Fabric& fabric) const;

  /// Whether path SLs or SL2VL tables go with the forwarding tables.
  [[nodiscard]] bool needs_lanes() const { return !path_sls.all_zero() || !sl2vl.empty(); }

  /// Whether packets go the same ways, wherever the routings came from.
  bool operator==(const Routing& other) const {
    const auto parts = [](const Routing& one) {
      return std::tie(one.tables, one.path_sls, one.sl2vl, one.multicast, one.host_order, one.escape_tree, one.groups);
    };
    return parts(*this) == parts(other);
  }
};

}  // namespace tables
}  // namespace ibweave
