#include "cli/island_summary.h"

#include <fmt/core.h>

#include "cli/console.h"
#include "support/text.h"
#include "topology/shape.h"

namespace ibweave::cli {

Island summarise_island(const SwitchGraph& graph) {
  const Shape shape = find_shape(graph);
  Island island{graph.vertices().size(), graph.host_count(), kind_of(graph, shape), describe(graph, shape)};
  if (!shape.levels) return island;
  island.levels.resize(shape.levels->count);
  for (const Vertex v : graph.vertices()) {
    const std::size_t level = shape.levels->of[v];
    ++island.levels[level].switches;
    island.levels[level].hosts += graph.hosts(v).size();
    for (const Channel c : graph.out(v))
      island.levels[level].cables_up += shape.levels->of[graph.to(c)] > level ? 1U : 0U;
  }
  return island;
}

void print_island(const Island& island, bool alone) {
  const std::string size = fmt::format(" ({}, {})", counted(island.switches, "switch"), counted(island.hosts, "host"));
  print_field(alone ? "Shape" : "Island", island.description + (alone ? "" : size));
  for (std::size_t i = island.levels.size(); i-- > 0;) {
    const LevelCount& level = island.levels[i];
    std::vector<std::string> parts{counted(level.switches, "switch")};
    if (level.hosts > 0) parts.push_back(counted(level.hosts, "host"));
    if (level.cables_up > 0) parts.push_back(counted(level.cables_up, "cable") + " up");
    print_field("", fmt::format("level {}: {}", i + 1, join(parts, ", ")));
  }
}

Json to_json(const Island& island) {
  Json levels = Json::array();
  for (const LevelCount& level : island.levels) {
    levels.push_back({{"switches", level.switches}, {"hosts", level.hosts}, {"cables_up", level.cables_up}});
  }
  return {{"switches", island.switches},
          {"hosts", island.hosts},
          {"shape", island.kind},
          {"description", island.description},
          {"levels", levels}};
}

}  // namespace ibweave::cli
