#include "topology/chassis_map.h"

#include "fabric/chassis.h"

namespace ibweave::topology {
namespace {

/// find_chassis() reads the whole fabric, which must not happen for each of many small islands.
bool may_have_a_backplane(const SwitchGraph& graph) {
  constexpr std::size_t kFewestChips = 3;
  if (graph.vertices().size() <= kFewestChips) return false;
  const auto node = [&](Vertex v) -> const Node& { return graph.fabric().node(graph.switch_of(v)); };
  for (const Vertex v : graph.vertices()) {
    if (!chip_name(node(v)).slot().empty()) return true;
    for (const Channel c : graph.out(v)) {
      if (node(v).system_guid != Guid{} && node(v).system_guid == node(graph.to(c)).system_guid) return true;
    }
  }
  return false;
}

}  // namespace

ChassisMap::ChassisMap(const SwitchGraph& graph) : first_chip_(graph.vertices().size()) {
  if (!may_have_a_backplane(graph)) return;
  for (const Chassis& chassis : find_chassis(graph.fabric())) {
    for (const SwitchId id : chassis.switches) {
      if (const Vertex v = graph.vertex_of(id); v.valid()) first_chip_[v] = chassis.switches.front();
    }
  }
}

}  // namespace ibweave::topology
