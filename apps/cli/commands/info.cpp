#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "cli/command.h"
#include "cli/fabric_argument.h"
#include "cli/fabric_text.h"
#include "cli/json.h"
#include "fabric/shape.h"
#include "support/text.h"

namespace ibweave::cli {
namespace {

struct Arguments {
  FabricArgument fabric;
  bool json = false;
};

struct LevelCount {
  std::size_t switches = 0;
  std::size_t hosts = 0;
  std::size_t cables_up = 0;
};

struct Island {
  std::size_t switches = 0;
  std::size_t hosts = 0;
  std::string_view kind;
  std::string description;
  std::vector<LevelCount> levels;  // from the leaves up; empty unless it is a tree
};

Island survey(const SwitchGraph& graph) {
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

/// The most common kind of cable first.
std::vector<std::pair<std::string, std::size_t>> count_speeds(const Fabric& fabric) {
  std::map<std::string, std::size_t> cables;
  for (const PortId port : fabric.cables()) ++cables[to_string(fabric.port(port).link)];
  std::vector<std::pair<std::string, std::size_t>> counts(cables.begin(), cables.end());
  std::ranges::stable_sort(counts, std::greater(), &std::pair<std::string, std::size_t>::second);
  return counts;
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

void print_text(const Fabric& fabric, const std::vector<Island>& islands) {
  print_field("Fabric", describe_counts(fabric));
  for (const Island& island : islands) print_island(island, islands.size() == 1);
  const auto direct = static_cast<std::size_t>(
      std::ranges::count_if(fabric.hosts(), [&](EndpointId id) { return !fabric.endpoint(id).home.valid(); }));
  if (direct > 0) print_field("Apart", fmt::format("{} cabled back to back, to no switch", counted(direct, "host")));
  std::vector<std::string> speeds;
  for (const auto& [link, cables] : count_speeds(fabric)) {
    speeds.push_back(
        fmt::format("{} at {}", with_commas(cables), link == to_string(Link()) ? "an unknown rate" : link));
  }
  if (!speeds.empty()) print_field("Cables", join(speeds, ", "));
  const std::size_t missing = fabric.assigned_lid_count();
  print_field("LIDs", missing == 0 ? fmt::format("up to {}", fabric.top_lid().index())
                                   : fmt::format("missing on {}; `route` assigns them", counted(missing, "port")));
}

void print_object(const Fabric& fabric, const std::vector<Island>& islands) {
  Json parts = Json::array();
  for (const Island& island : islands) {
    Json levels = Json::array();
    for (const LevelCount& level : island.levels) {
      levels.push_back({{"switches", level.switches}, {"hosts", level.hosts}, {"cables_up", level.cables_up}});
    }
    parts.push_back({{"switches", island.switches},
                     {"hosts", island.hosts},
                     {"shape", island.kind},
                     {"description", island.description},
                     {"levels", levels}});
  }
  Json speeds = Json::object();
  for (const auto& [link, cables] : count_speeds(fabric)) speeds[link] = cables;
  print_json({{"switches", fabric.switches().size()},
              {"ca_ports", fabric.hosts().size() + fabric.count(Role::kAggregationNode)},
              {"hosts", fabric.hosts().size()},
              {"router_ports", fabric.count(Role::kRouter)},
              {"cables", fabric.cables().size()},
              {"lmc", fabric.max_lmc()},
              {"ports_without_lid", fabric.assigned_lid_count()},
              {"speeds", speeds},
              {"islands", parts}});
}

ExitCode run(const Arguments& arguments) {
  const Fabric fabric = arguments.fabric.load();
  std::vector<Island> islands;
  for (const std::vector<SwitchId>& switches : find_islands(fabric)) islands.push_back(survey({fabric, switches}));
  (arguments.json ? print_object : print_text)(fabric, islands);
  return ExitCode::kFine;
}

void declare(Command& program) {
  Command command =
      program.subcommand("info", "Summarise a fabric: counts, shape, levels and speeds", "ibweave info fabric.topo");
  auto& arguments = command.make<Arguments>();
  arguments.fabric.declare(command);
  command.json_flag(arguments.json);
  command.on_run([&arguments] { return run(arguments); });
}

const Registration registration("info", declare);

}  // namespace
}  // namespace ibweave::cli
