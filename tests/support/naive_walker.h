// A second opinion on a routing: walks every packet on its own, and shares no logic with the verifier.
#pragma once

#include <cstdint>
#include <set>
#include <utility>

#include "fabric/fabric.h"
#include "tables/routing.h"

namespace ibweave::test {

/// Which ordered pairs of endpoints send.
enum class Pairs : std::uint8_t { kBothHosts, kAtLeastOneHost, kAll };

/// The port by which a link between switches leaves, and a lane on it.
using LinkLane = std::pair<PortId, Lane>;

struct NaiveResult {
  std::uint64_t pairs = 0;
  std::uint64_t disconnected = 0;  ///< no cables join them
  std::uint64_t unreachable = 0;   ///< a packet to one of the destination's LIDs is lost
  std::uint64_t unproven = 0;      ///< none is lost, but one needs an unknown entry or SL2VL row
  bool credit_loop = false;
  bool broken_multicast = false;  ///< a member does not get exactly one copy of another's packet
  std::size_t lanes = 1;          ///< the highest lane that a switch sends on, plus one
  std::set<std::pair<LinkLane, LinkLane>> waits;

  [[nodiscard]] bool safe() const { return unreachable == 0 && unproven == 0 && !credit_loop && !broken_multicast; }
};

/// Costs pairs x LIDs x hops, so it is for small fabrics. Multicast trees are always included.
/// With `all_on_sl0`, senders ignore the path SLs.
NaiveResult walk_every_pair(const Fabric& fabric, const Routing& routing, Pairs pairs = Pairs::kAll,
                            bool all_on_sl0 = false);

}  // namespace ibweave::test
