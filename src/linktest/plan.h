// Plans a test of every link that the tables let hosts reach.
#pragma once

#include <cstdint>
#include <vector>

#include "linktest/flow.h"

namespace ibweave::linktest {

struct PlanOptions {
  std::vector<EndpointId> hosts;  ///< those that may send and receive
  std::vector<PortId> cables;     ///< by either end; empty means all
  bool locate = false;            ///< give each link a signature of its own
  LidChoice lids = LidChoice::kAny;
};

/// Why no flow can cross a link.
enum class Obstacle : std::uint8_t {
  kHostsLeftOut,  ///< one between other hosts would
  kOtherLids,     ///< one to a LID above a base LID would
  kBrokenRoutes,  ///< it is a host's link, and no route by it works both ways
  kNoHost,        ///< it ends at a router or at the only host of an island, or joins two adapters
  kUnused,        ///< it lies on a shortest path between hosts, but the tables do not use it
  kOffPath,       ///< it lies on no such path
};

struct UntestableLink {
  PortId link;
  Obstacle obstacle = Obstacle::kUnused;
};

struct LinkPlan {
  std::vector<PlanRow> rows;
  std::size_t stages = 0;
  std::size_t cover_stages = 0;  ///< the first so many cover all links; the others tell them apart
  std::size_t lower_bound = 0;   ///< on cover_stages
  std::size_t links = 0;         ///< covered, of those asked for
  std::vector<UntestableLink> untestable;
  std::vector<std::vector<PortId>> alike;  ///< with `locate`: the sets of links that no flow tells apart
  std::uint64_t broken_routes = 0;
  Flow broken_example;
};

/// Links to aggregation nodes are no cables, and are ignored.
LinkPlan plan_link_test(const NextHops& routes, const PlanOptions& options);

}  // namespace ibweave::linktest
