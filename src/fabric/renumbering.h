#pragma once

#include <vector>

#include "fabric/fabric.h"

namespace ibweave {

/// Finds, by GUID, what an id of one fabric is in another. The answer is "none" for what is not there.
class Renumbering {
 public:
  Renumbering(const Fabric& from, const Fabric& to) : from_(from), to_(to) {}

  NodeId operator()(NodeId id) const { return to_.find_node(from_.node(id).guid); }
  SwitchId operator()(SwitchId id) const { return to_.as_switch((*this)(Fabric::node_of(id))); }
  EndpointId operator()(EndpointId id) const { return to_.find_endpoint(from_.endpoint(id).guid); }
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
  const Fabric& from_;
  const Fabric& to_;
};

}  // namespace ibweave
