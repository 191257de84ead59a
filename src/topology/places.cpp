#include "topology/places.h"

#include "topology/shape.h"
#include "topology/tree/tiers.h"

namespace ibweave::topology {
namespace {

std::size_t pod_named_after(const SwitchGraph& graph, Vertex v) { return 1 + graph.switch_of(v).index(); }

void place_in_tree(const SwitchGraph& graph, const Levels& levels, Places& places) {
  const Tiers tiers = arrange_tiers(graph, levels);
  for (const Vertex v : graph.vertices()) {
    Place& place = places.of[graph.switch_of(v)];
    place.level = tiers.level(v);
    place.is_root = levels.is_root(v);
  }
  for (std::size_t level = 0; level + 1 < tiers.members.size(); ++level) {
    for (const TreeBlock& block : tiers.stages[level].blocks) {
      const std::size_t pod = pod_named_after(graph, block.lower.front());
      for (const Vertex v : block.upper) places.of[graph.switch_of(v)].pod = pod;
      if (level > 0) continue;
      for (const Vertex v : block.lower) places.of[graph.switch_of(v)].pod = pod;
    }
  }
}

/// Two axes of size 2 become the ring of four that they are.
void place_in_grid(const SwitchGraph& graph, const Grid& grid, Places& places) {
  for (const auto& [point, v] : grid.at) {
    std::vector<std::size_t>& coordinates = places.of[graph.switch_of(v)].coordinates;
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
      coordinates.push_back(point[axis]);
      if (point.size() <= 3 || grid.axes[axis].size != 2 || axis + 1 == point.size()) continue;
      coordinates.back() = 2 * point[axis] + (point[axis] ^ point[axis + 1]);
      ++axis;
    }
  }
}

}  // namespace

Places find_places(const Fabric& fabric) {
  Places places{IdVector<SwitchId, Place>(fabric.switches().size()), "no switches"};
  const std::vector<std::vector<SwitchId>>& islands = fabric.islands().switches;
  for (std::size_t island = 0; island < islands.size(); ++island) {
    const SwitchGraph graph(fabric, islands[island]);
    const Shape shape = find_shape(graph);
    if (island == 0) places.shape = describe(graph, shape);
    for (const SwitchId id : islands[island]) places.of[id].island = island;
    if (shape.levels) {
      place_in_tree(graph, *shape.levels, places);
    } else if (shape.grid) {
      place_in_grid(graph, *shape.grid, places);
    } else {
      const Parts group_of = find_dragonfly_groups(graph);
      for (const Vertex v : group_of.ids()) places.of[graph.switch_of(v)].pod = pod_named_after(graph, group_of[v]);
    }
  }
  return places;
}

}  // namespace ibweave::topology
