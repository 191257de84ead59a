#pragma once

#include <vector>

#include "fabric/fabric.h"

namespace ibweave {
inline namespace fabric {

/// Finds, by GUID, what an id of one fabric is in another. The answer is "none" for what is not there.
/// Fabrics that differ only in cables have the same ids, which saves the search.
class Renumbering {
 public:
  Renumbering(const Fabric& from, const Fabric& to) : from_(from), to_(to) {}

  NodeId operator()(NodeId id) const {
    const Guid guid = from_.node(id).guid;
    return to_.nodes().contains(id) && to_.node(id).guid == guid ? id : to_.find_node(guid);
  }
  SwitchId operator()(SwitchId id) const { return to_.as_switch((*this)(Fabric::node_of(id))); }
  EndpointId operator()(EndpointId id) const {
    if (from_.has_planes() || to_.has_planes()) return by_any_plane(id);
    const Guid guid = from_.endpoint(id).guid;
    return to_.endpoints().contains(id) && to_.endpoint(id).guid == guid ? id : to_.find_endpoint(guid);
  }
  PortId operator()(PortId id) const {
    const NodeId node = (*this)(from_.port(id).node);
    return node.valid() ? to_.port_id(node, from_.port(id).number) : PortId();
  }

  /// Those that are there.
  template <class IdType>
  std::vector<IdType> operator()(const std::vector<IdType>& ids) const {
    std::vector<IdType> found;
    for (const IdType id : ids) {
      if (const IdType now = (*this)(id); now.valid()) found.push_back(now);
    }
    return found;
  }

 private:
  /// A host is still there if one of its planes is.
  [[nodiscard]] EndpointId by_any_plane(EndpointId id) const {
    for (const EndpointId plane : from_.planes(id)) {
      const PortId port = (*this)(from_.endpoint(plane).port);
      if (port.valid() && to_.port(port).endpoint.valid()) return to_.endpoint(to_.port(port).endpoint).first_plane;
    }
    return {};
  }

  const Fabric& from_;
  const Fabric& to_;
};

}  // namespace fabric
}  // namespace ibweave
