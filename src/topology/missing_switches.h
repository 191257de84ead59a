// Finds the switches that a tree lacks, by the ports that they have left free.
//
// A missing cable leaves a free port on both of its levels. A missing switch leaves them on one side only, and on just
// the switches that one of its fellows is cabled to. Where no two switches are cabled alike, the numbers of free ports
// on the two sides are compared. O(ports) for each switch that is found.
#pragma once

#include <vector>

#include "topology/miswiring.h"

namespace ibweave::topology {

/// Where a missing switch was cabled to one of the two adjacent levels.
struct VacatedPorts {
  std::vector<PortId> ports;
  /// How many of those it had. Fewer than all where the ports of missing cables cannot be told from its own.
  std::size_t cables = 0;
};

struct MissingSwitch {
  std::size_t level = 0;
  std::size_t count = 1;  ///< of switches on adjacent ports, such as the chips of one card
  VacatedPorts above;
  VacatedPorts below;
  Vertex fellow;                   ///< a switch that is cabled as it was, if there is one
  bool doubtful = false;           ///< the ports may well be kept free on purpose
  bool may_be_empty_slot = false;  ///< of a director, since no switch below lacks its cables
};

std::vector<MissingSwitch> find_missing_switches(const SwitchGraph& graph, const Tiers& tiers, const Miswiring& wiring);

}  // namespace ibweave::topology
