// Which links between switches some flows share.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tables/spread_routes.h"

namespace ibweave::analysis {

struct EndpointPair {
  EndpointId from;
  EndpointId to;
  bool operator==(const EndpointPair&) const = default;
};

/// A number of flows, and the first few of them.
struct FlowTally {
  static constexpr std::size_t kExamples = 4;

  std::uint64_t count = 0;
  std::vector<EndpointPair> examples;
};

struct SharedLink {
  PortId link;
  FlowTally flows;  ///< that may take it
  double load = 0;  ///< the sum of their parts that do
};

struct FlowReport {
  std::uint64_t flows = 0;
  FlowTally lost;     ///< they do not arrive, and load no link
  FlowTally unknown;  ///< likewise, for want of an entry in a partial table
  std::size_t links_used = 0;
  std::vector<SharedLink> shared;    ///< links with two flows or more, the highest load first
  std::vector<SharedLink> unshared;  ///< the other links that are used
};

enum class Pairing : std::uint8_t { kAllToAll, kInOrder };

/// Flows go to an endpoint's first LID, and nobody sends to itself. A set holds no endpoint twice, and kInOrder needs
/// sets of one size. One walk for each receiver and sending switch, or with kInOrder for each pair.
FlowReport find_shared_links(const NextHops& routes, std::span<const EndpointId> from, std::span<const EndpointId> to,
                             Pairing pairing);
/// `routes` must lead to the first LIDs of `to`. A flow is lost if some choice loses it.
FlowReport find_shared_links(const SpreadRoutes& routes, std::span<const EndpointId> from,
                             std::span<const EndpointId> to, Pairing pairing);

}  // namespace ibweave::analysis
