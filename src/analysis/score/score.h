// The figures by which routings are compared. They cover traffic between hosts, to each host's first LID, on directed
// links between switches.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/score/patterns.h"
#include "tables/link_loads.h"

namespace ibweave::analysis {

struct PathLengths {
  std::vector<std::uint64_t> pairs_by_hops;  ///< of the ordered host pairs that arrive, each by its longest way
  std::uint64_t lost_pairs = 0;              ///< cables join them, but the tables do not
  std::uint64_t shortest_hops = 0;           ///< of the pairs that arrive, on shortest paths
  double hops = 0;                           ///< and as they go

  [[nodiscard]] std::size_t max_hops() const { return pairs_by_hops.empty() ? 0 : pairs_by_hops.size() - 1; }
  /// The hops of the routes that arrive, over those of shortest paths.
  [[nodiscard]] double stretch() const { return shortest_hops == 0 ? 1 : hops / static_cast<double>(shortest_hops); }
};

struct LinkLoad {
  PortId link;
  double routes = 0;           ///< a route that forks counts in parts
  double weighted_routes = 0;  ///< see reference_rate()
};

struct Score {
  PatternScore ebb;
  PatternScore shift;
  PatternScore ring;
  PatternScore recursive_doubling;
  PatternScore rail_shift;  ///< these two have no steps on a fabric without rails
  PatternScore rail_ring;
  PathLengths lengths;
  double mean_hops = 0;
  std::vector<LinkLoad> links;  ///< all of them, the highest weighted load first
  double max_routes = 0;
  double weighted_max_routes = 0;
  std::size_t idle_links = 0;
};

/// `order` is the order of ranks for the patterns that have one.
Score score_tables(const Fabric& fabric, const ForwardingTables& tables, std::span<const EndpointId> order);
/// `routes` must lead to each host's first LID. A pair that might not arrive loads no link.
Score score_spread(const SpreadRoutes& routes, std::span<const EndpointId> order);
/// By its groups, if it adapts.
Score score_routing(const Fabric& fabric, const Routing& routing, std::span<const EndpointId> order);

/// Every link between switches, by rising id. By the groups, if the routing adapts.
std::vector<LinkLoad> link_loads(const Fabric& fabric, const Routing& routing);

/// Only the figures of the links.
Score spread_loads(const SpreadRoutes& routes);

/// Bin 0 counts idle links, and bin n those with more than (n - 1) * width routes, up to n * width.
std::vector<std::size_t> load_histogram(const Score& score, std::uint64_t width);

}  // namespace ibweave::analysis
