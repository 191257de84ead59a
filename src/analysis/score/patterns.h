// Traffic patterns in which each host sends to at most one other at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "analysis/score/steps.h"

namespace ibweave::analysis {

/// The random pairings by which effective bisection bandwidth is measured. They depend only on the hosts' LIDs.
struct Pairings {
  explicit Pairings(const Fabric& fabric);

  std::vector<EndpointId> hosts;  ///< by rising LID
  /// For each pairing and place in `hosts`, the partner's place; hosts.size() for the odd one out.
  std::vector<std::vector<std::uint16_t>> partners;
};

/// Effective bisection bandwidth: the hosts pair up by Pairings, and both of a pair send.
PatternScore random_pairings(const Routes& routes);

// In an order of hosts, "none" is an empty place, which neither sends nor receives.

/// In step k each host sends to the one k places on. Above 4,096 places the steps are a sample.
PatternScore shifts(const Routes& routes, std::span<const EndpointId> order);
/// Each host sends to the next, and in a second step to the one before. Empty places are passed over.
PatternScore ring(const Routes& routes, std::span<const EndpointId> order);
/// In step k each host exchanges with the one whose place differs in bit k.
PatternScore recursive_doubling(const Routes& routes, std::span<const EndpointId> order);

/// Servers with several adapters, in the order of their first ranks. NCCL sends between the adapters of one rail, and
/// moves data between rails inside a server.
struct RailOrder {
  RailOrder(const Fabric& fabric, std::span<const EndpointId> order);

  std::size_t servers = 0;
  /// Rail by rail, a place for each server. Empty if there are not two such servers.
  std::vector<EndpointId> places;
};

/// In step k each adapter sends to that of its rail k servers on, if there is one.
PatternScore rail_shifts(const Routes& routes, const RailOrder& rails);
/// Each adapter sends to the next of its rail, and in a second step to the one before.
PatternScore rail_rings(const Routes& routes, const RailOrder& rails);

}  // namespace ibweave::analysis
