// Which node of one capture is which of another, whatever their formats.
#pragma once

#include <utility>
#include <vector>

#include "fabric/fabric.h"

namespace ibweave::lint {

/// Some formats make a node of each port of an adapter, so it is ports that are matched.
struct CaptureSide {
  explicit CaptureSide(const Fabric& capture)
      : fabric(capture), twin(fabric.ports().size()), is_kept(fabric.nodes().size()) {}

  [[nodiscard]] PortId peer(PortId port) const { return port.valid() ? fabric.port(port).peer : PortId(); }
  [[nodiscard]] bool is_matched(PortId port) const { return is_kept[fabric.port(port).node]; }
  [[nodiscard]] bool has_same_cable(PortId port, const CaptureSide& other) const {
    const PortId there = other.peer(twin[port]);
    return there.valid() && there == twin[peer(port)];
  }

  const Fabric& fabric;
  IdVector<PortId, PortId> twin;   ///< in the other capture
  IdVector<NodeId, bool> is_kept;  ///< the other capture has it too
};

/// Matches by GUID, then by a name that one node has, and then, where a file has no GUIDs, by place. Returns the nodes,
/// old and new, that have the same name and another GUID.
std::vector<std::pair<NodeId, NodeId>> match_captures(CaptureSide& old, CaptureSide& now);

}  // namespace ibweave::lint
