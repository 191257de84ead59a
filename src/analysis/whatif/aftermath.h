// What is left after a failure, and what that costs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fabric/builder.h"
#include "pipeline/route.h"

namespace ibweave::analysis {

/// A node or one of its ports, in words that need no fabric, so that merged shards read as one run would.
struct PartName {
  std::string guid;
  std::string description;
  bool has_namesake = false;
  std::size_t port = 0;
  std::string label;
};

PartName name_part(const Fabric& fabric, PortId port);

/// Where even spreading loads links more than the cabling forces any routing to. Loads are weighted by link rate.
struct Unevenness {
  struct Link {
    std::vector<PartName> ends;
    double routes = 0;
    double even_routes =
        0;  ///< if it shared alike with the links beside it, or those of a host's cable if that is more

    [[nodiscard]] double excess() const { return routes / even_routes - 1; }
  };

  std::size_t links_above = 0;
  std::vector<Link> worst;  ///< the first few of those, by their excess
};

/// `ebb` and `max_routes` are as score_tables() has them, for the hosts that are left.
struct Impact {
  std::size_t hosts_lost = 0;
  std::optional<verify::Verdict> verdict;  ///< none if every engine refuses; the figures below are then 0
  double ebb = 0;
  double max_routes = 0;
  std::uint64_t changed = 0;  ///< see count_changed_entries
  bool is_ideal = false;      ///< of the model of adaptive routing, which has no tables, and counts as safe
  std::optional<Unevenness> uneven;
};

/// One failure in full.
struct Aftermath {
  Impact impact;
  std::vector<EndpointId> lost_hosts;  ///< of the whole fabric
  std::optional<Fabric> remains;       ///< none if nothing does
  pipeline::RouteResult result;        ///< on the remains
};

/// With the remains and the lost hosts. A host is lost if it is gone, or cut off from most of those that it could
/// reach.
Aftermath take_out(const Fabric& fabric, const Equipment& failed);

}  // namespace ibweave::analysis
