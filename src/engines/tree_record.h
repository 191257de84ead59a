// Tables cannot say which is their escape tree, yet a repair must keep it. So the first LID of the switch with
// the lowest GUID is routed along that tree. With path SLs it is not, since the tree is safe on SL 0 only.
#pragma once

#include "deadlock/escape_tree.h"
#include "tables/forwarding_tables.h"

namespace ibweave::engines {

inline Lid tree_recording_lid(const SwitchGraph& graph) {
  return graph.fabric().endpoint(Fabric::endpoint_of(graph.switch_of(Vertex(0)))).lid;
}

inline void record_tree(const SwitchGraph& graph, const deadlock::EscapeTree& tree, ForwardingTables& tables) {
  for (const Channel c : tree.toward(Vertex(0))) {
    if (c.valid()) tables.set(graph.switch_of(graph.from(c)), tree_recording_lid(graph), graph.port_number(c));
  }
}

}  // namespace ibweave::engines
