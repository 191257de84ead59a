#include "fabric/planes.h"

#include <map>

#include "fabric/builder.h"
#include "fabric/switch_graph.h"
#include "support/votes.h"

namespace ibweave::inline fabric {
namespace {

/// Unlike to_builder(), it looks at nothing outside the island, of which a fabric may have thousands.
class IslandCopier {
 public:
  explicit IslandCopier(const Fabric& fabric) : fabric_(fabric) {}

  FabricBuilder copy(const std::vector<SwitchId>& island) && {
    for (const SwitchId id : island) {
      for (const PortId port : fabric_.ports(id)) {
        const DraftPort near = add_port(port);
        const PortId peer = fabric_.port(port).peer;
        if (!peer.valid() || peer < port) continue;
        const DraftPort far = fabric_.peer_switch(port).valid() ? draft_port(peer) : add_port(peer);
        builder_.connect(near, far, fabric_.port(port).link);
      }
    }
    return std::move(builder_);
  }

 private:
  DraftPort draft_port(PortId id) {
    const Port& port = fabric_.port(id);
    const auto [entry, is_new] = drafts_.try_emplace(port.node);
    if (is_new) {
      entry->second = builder_.add_node(fabric_.node(port.node));
      builder_.nodes[entry->second].had_namesake = fabric_.has_namesake(port.node);
    }
    return {entry->second, port.number};
  }

  DraftPort add_port(PortId id) {
    const DraftPort port = draft_port(id);
    if (!fabric_.label(id).empty()) builder_.set_label(port, std::string(fabric_.label(id)));
    if (!fabric_.port(id).endpoint.valid()) return port;
    const Endpoint& endpoint = fabric_.endpoint(fabric_.port(id).endpoint);
    builder_.set_address(port, {endpoint.guid, endpoint.lid.index(), endpoint.lmc});
    builder_.nodes[port.node].is_aggregation_node = endpoint.role == Role::kAggregationNode;
    return port;
  }

  const Fabric& fabric_;
  FabricBuilder builder_;
  std::map<NodeId, DraftId> drafts_;
};

}  // namespace

bool is_plane_link(const Link& link) { return link.width == 1 && link.speed == Speed::kXdr; }

std::vector<std::size_t> main_planes(const Fabric& fabric, const std::vector<std::vector<SwitchId>>& islands) {
  if (islands.empty()) return {};
  if (!fabric.has_planes()) return {0};
  const IdVector<SwitchId, std::size_t> island_of = number_islands(fabric, islands);
  Votes<std::vector<std::size_t>> votes;
  for (const EndpointId id : fabric.endpoints()) {
    if (fabric.planes(id).size() < fabric.plane_count() || fabric.planes(id)[0] != id) continue;
    std::vector<std::size_t> reached;
    for (const EndpointId plane : fabric.planes(id)) reached.push_back(island_of[fabric.endpoint(plane).home]);
    votes.add(reached);
  }
  return votes.winner();
}

Fabric island_as_fabric(const Fabric& fabric, const std::vector<SwitchId>& island) {
  Warnings given_already;
  return IslandCopier(fabric).copy(island).build(given_already);
}

}  // namespace ibweave::inline fabric
