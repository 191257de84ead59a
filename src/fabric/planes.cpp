#include "fabric/planes.h"

#include <algorithm>

#include "fabric/builder.h"
#include "fabric/switch_graph.h"
#include "support/votes.h"

namespace ibweave {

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
  Equipment others;
  for (const SwitchId id : fabric.switches()) {
    if (!std::ranges::binary_search(island, id)) others.nodes.push_back(Fabric::node_of(id));
  }
  Warnings given_already;
  return to_builder(fabric, others).build(given_already);
}

}  // namespace ibweave
