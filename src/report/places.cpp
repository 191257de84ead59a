#include "report/places.h"

#include <algorithm>

#include "fabric/shape.h"

namespace ibweave {

Places find_places(const Fabric& fabric) {
  Places places{IdVector<SwitchId, Place>(fabric.switches().size()), "no switches"};
  const std::vector<std::vector<SwitchId>> islands = find_islands(fabric);
  for (std::size_t island = 0; island < islands.size(); ++island) {
    const SwitchGraph graph(fabric, islands[island]);
    const Shape shape = find_shape(graph);
    if (island == 0) places.shape = describe(graph, shape);
    for (const Vertex v : graph.vertices()) {
      Place& place = places.of[graph.switch_of(v)];
      place.island = island;
      if (shape.levels) {
        place.level = shape.levels->of[v];
        place.is_root = shape.levels->of[v] + 1 == shape.levels->count;
      } else if (shape.grid && std::ranges::count(shape.grid->axes, AxisKind::kClique, &Axis::kind) == 0) {
        for (const Axis& axis : shape.grid->axes) place.coordinates.push_back(axis.position[v]);
      }
    }
  }
  return places;
}

}  // namespace ibweave
