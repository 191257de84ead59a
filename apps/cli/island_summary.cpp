#include "cli/island_summary.h"

#include <fmt/core.h>

#include "cli/console.h"
#include "support/text.h"
#include "topology/miswiring.h"
#include "topology/shape.h"

namespace ibweave::cli {
namespace {

void add_tree(const SwitchGraph& graph, const topology::Levels& levels, Island& island) {
  island.levels.resize(levels.count);
  for (const Vertex v : graph.vertices()) {
    LevelCount& level = island.levels[levels.of[v]];
    ++level.switches;
    level.hosts += graph.hosts(v).size();
    for (const Channel c : graph.out(v)) level.cables_up += levels.of[graph.to(c)] > levels.of[v] ? 1U : 0U;
  }
  island.sideways_cables = levels.sideways_cables;
  const topology::Tiers tiers = topology::arrange_tiers(graph, levels);
  island.missing_cables = topology::count_missing(topology::compare_with_tree(graph, tiers, {graph, &tiers}));
  if (levels.count < 3) return;
  island.pods = tiers.stages.front().blocks.size();
  island.planes = tiers.stages.back().blocks.size();
}

}  // namespace

Island summarise_island(const SwitchGraph& graph, const std::vector<topology::Server>& servers) {
  const topology::Shape shape = topology::find_shape(graph);
  Island island{graph.vertices().size(), graph.host_count(), topology::kind_of(graph, shape),
                topology::describe(graph, shape)};
  island.rails = topology::count_rails(graph, servers);
  if (shape.levels) {
    add_tree(graph, *shape.levels, island);
  } else {
    island.missing_cables =
        topology::count_missing(topology::compare_with_flat_network(graph, shape.grid, {graph, nullptr}));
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
  std::vector<std::string> parts;
  if (island.pods > 1) parts.push_back(counted(island.pods, "pod"));
  if (island.planes > 1) parts.push_back(counted(island.planes, "core plane"));
  if (island.rails > 1) parts.push_back(counted(island.rails, "rail"));
  if (island.missing_cables > 0) parts.push_back(counted(island.missing_cables, "missing cable"));
  if (!parts.empty()) print_field("", join(parts, ", "));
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
          {"levels", levels},
          {"sideways_cables", island.sideways_cables},
          {"pods", island.pods},
          {"core_planes", island.planes},
          {"rails", island.rails},
          {"missing_cables", island.missing_cables}};
}

}  // namespace ibweave::cli
