#include "api/info.h"

#include <algorithm>
#include <map>

#include "fabric/planes.h"
#include "topology/miswiring.h"
#include "topology/rails.h"
#include "topology/shape.h"

namespace ibweave::api {
namespace {

std::optional<double> oversubscription_of(const SwitchGraph& graph, const topology::Levels& levels) {
  const Fabric& fabric = graph.fabric();
  std::vector<double> of_hosts(levels.count);
  std::vector<double> upwards(levels.count);
  for (const Vertex v : graph.vertices()) {
    for (const EndpointId host : graph.hosts(v))
      of_hosts[levels.of[v]] += fabric.megabits_per_second(fabric.endpoint(host).port);
    for (const Channel c : graph.out(v)) {
      if (levels.of[graph.to(c)] > levels.of[v]) upwards[levels.of[v]] += fabric.megabits_per_second(graph.port(c));
    }
  }
  std::optional<double> worst;
  double below = 0;
  for (std::size_t level = 0; level < levels.count; ++level) {
    below += of_hosts[level];
    if (below > 0 && upwards[level] > 0) worst = std::max(worst.value_or(0), below / upwards[level]);
  }
  return worst;
}

Size size_of(const InfoResult& result) {
  const Fabric& fabric = result.fabric;
  IdVector<SwitchId, const Chassis*> box(fabric.switches().size());
  for (const Chassis& chassis : result.chassis) {
    for (const SwitchId id : chassis.switches) box[id] = &chassis;
  }
  Size size{fabric.hosts().size(), fabric.switches().size()};
  for (const PortId cable : fabric.cables()) {
    ++size.cables;
    const SwitchId far = fabric.peer_switch(cable);  // switches come first, so the near end is one too
    if (!far.valid()) continue;
    ++size.switch_cables;
    if (box[far] != nullptr && box[far] == box[fabric.switch_at(cable)]) ++size.chassis_cables;
  }
  if (!result.islands.empty()) size.oversubscription = result.islands.front().oversubscription;
  return size;
}

Json ratio_json(std::optional<double> ratio) { return ratio ? Json(*ratio) : Json(); }

void add_tree(const SwitchGraph& graph, const topology::Levels& levels, Island& island) {
  island.levels.resize(levels.count);
  for (const Vertex v : graph.vertices()) {
    LevelCount& level = island.levels[levels.of[v]];
    ++level.switches;
    level.hosts += graph.hosts(v).size();
    for (const Channel c : graph.out(v)) level.cables_up += levels.of[graph.to(c)] > levels.of[v] ? 1U : 0U;
  }
  island.oversubscription = oversubscription_of(graph, levels);
  island.sideways_cables = levels.sideways_cables;
  const topology::Tiers tiers = topology::arrange_tiers(graph, levels);
  island.missing_cables = topology::count_missing(topology::compare_with_tree(graph, tiers, {graph, &tiers}));
  if (levels.count < 3) return;
  island.pods = tiers.stages.front().blocks.size();
  island.planes = tiers.stages.back().blocks.size();
}

Island summarise_island(const SwitchGraph& graph, const std::vector<topology::Server>& servers) {
  const topology::Shape shape = topology::find_shape(graph);
  Island island{graph.vertices().size(), graph.host_count(), topology::shape_kind(graph, shape),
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

std::vector<std::pair<Link, std::size_t>> count_speeds(const Fabric& fabric) {
  std::map<std::string, std::pair<Link, std::size_t>> by_name;
  for (const PortId port : fabric.cables()) {
    const Link& link = fabric.port(port).link;
    ++by_name.try_emplace(to_string(link), Link{link.width, link.speed}, 0).first->second.second;
  }
  std::vector<std::pair<Link, std::size_t>> counts;
  counts.reserve(by_name.size());
  for (const auto& [name, count] : by_name) counts.push_back(count);
  std::ranges::stable_sort(counts, std::greater(), &std::pair<Link, std::size_t>::second);
  return counts;
}

Json island_json(const Island& island) {
  Json levels = Json::array();
  for (const LevelCount& level : island.levels) {
    levels.push_back({{"switches", level.switches}, {"hosts", level.hosts}, {"cables_up", level.cables_up}});
  }
  return {{"switches", island.switches},
          {"hosts", island.hosts},
          {"shape", to_string(island.kind)},
          {"description", island.description},
          {"levels", levels},
          {"sideways_cables", island.sideways_cables},
          {"pods", island.pods},
          {"core_planes", island.planes},
          {"rails", island.rails},
          {"missing_cables", island.missing_cables},
          {"oversubscription", ratio_json(island.oversubscription)}};
}

Json chassis_json(const Chassis& chassis) {
  return {{"name", chassis.name},
          {"guid", chassis.guid == Guid{} ? Json() : Json(to_string(chassis.guid))},
          {"switches", chassis.switches.size()}};
}

}  // namespace

InfoResult info(const Fabric& fabric, const Context& context) {
  const std::vector<std::vector<SwitchId>>& parts = fabric.islands().switches;
  const std::vector<topology::Server> servers = topology::find_servers(fabric);
  InfoResult result{.fabric = fabric, .chassis = find_chassis(fabric), .speeds = count_speeds(fabric)};
  for (const std::vector<SwitchId>& switches : parts) {
    context.control.checkpoint("finding shapes", result.islands.size(), parts.size());
    result.islands.push_back(summarise_island({fabric, switches}, servers));
  }
  if (fabric.has_planes()) result.planes = main_planes(fabric);
  result.size = size_of(result);
  return result;
}

Json to_json(const InfoResult& result) {
  const Fabric& fabric = result.fabric;
  Json parts = json_list(result.islands, island_json);
  for (std::size_t i = 0; i < result.planes.size(); ++i) parts[result.planes[i]]["plane"] = i + 1;
  Json speeds = Json::object();
  for (const auto& [link, cables] : result.speeds) speeds[to_string(link)] = cables;
  return {{"switches", fabric.switches().size()},
          {"ca_ports", fabric.hosts().size() + fabric.count(Role::kAggregationNode)},
          {"hosts", fabric.hosts().size()},
          {"router_ports", fabric.count(Role::kRouter)},
          {"cables", result.size.cables},
          {"switch_cables", result.size.switch_cables},
          {"chassis_cables", result.size.chassis_cables},
          {"oversubscription", ratio_json(result.size.oversubscription)},
          {"planes", fabric.plane_count()},
          {"lmc", fabric.max_lmc()},
          {"ports_without_lid", fabric.assigned_lid_count()},
          {"speeds", speeds},
          {"islands", parts},
          {"chassis", json_list(result.chassis, chassis_json)}};
}

}  // namespace ibweave::api
