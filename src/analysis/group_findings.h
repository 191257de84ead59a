// What is odd about the groups of an adaptive routing, whether or not a packet is lost by it.
#pragma once

#include <cstdint>
#include <vector>

#include "tables/routing.h"

namespace ibweave::analysis {

enum class GroupFault : std::uint8_t {
  kDeadPort,
  /// It leaves out a port to a switch that a peer's group for the same LID leads to. A peer is a switch whose group
  /// shares a next switch with this one, or the switch itself by a parallel cable.
  kMissingPort,
  kEmpty,
};

struct GroupFinding {
  GroupFault fault = GroupFault::kEmpty;
  SwitchId at;
  std::uint16_t group = 0;  ///< one of the switch's groups with this fault, and in use if any is
  std::size_t groups = 1;   ///< how many are alike
  Lid example;              ///< none if no adaptive entry uses any of them
  PortSet ports;            ///< that are dead or missing
};

/// By fault, then those in use first. O(entries), and O(ports^2) for each destination switch of a group that may lack a
/// port.
std::vector<GroupFinding> find_odd_groups(const Fabric& fabric, const Routing& routing);

}  // namespace ibweave::analysis
