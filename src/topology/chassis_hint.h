#pragma once

#include "fabric/chassis.h"
#include "fabric/switch_graph.h"

namespace ibweave {

/// Whether two chips claim to be in one box. It only settles what the wiring leaves open, since the claim may be absent
/// or false.
inline bool claim_one_chassis(const SwitchGraph& graph, Vertex a, Vertex b) {
  const Node& one = graph.fabric().node(graph.switch_of(a));
  const Node& other = graph.fabric().node(graph.switch_of(b));
  if (one.system_guid != Guid{} && one.system_guid == other.system_guid) return true;
  const ChipName name = chip_name(one);
  return !name.slot().empty() && name.chassis == chip_name(other).chassis;
}

}  // namespace ibweave
