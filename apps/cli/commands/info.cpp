#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "cli/command.h"
#include "cli/fabric_argument.h"
#include "cli/fabric_text.h"
#include "cli/island_summary.h"
#include "cli/json.h"
#include "fabric/chassis.h"
#include "fabric/planes.h"
#include "support/text.h"

namespace ibweave::cli {
namespace {

struct Arguments {
  FabricArgument fabric;
  bool json = false;
};

struct Islands {
  std::vector<Island> all;
  std::vector<std::size_t> planes;  ///< the place of each in `all`; empty in a fabric without planes
};

/// The most common kind of cable first.
std::vector<std::pair<std::string, std::size_t>> count_speeds(const Fabric& fabric) {
  std::map<std::string, std::size_t> cables;
  for (const PortId port : fabric.cables()) ++cables[to_string(fabric.port(port).link)];
  std::vector<std::pair<std::string, std::size_t>> counts(cables.begin(), cables.end());
  std::ranges::stable_sort(counts, std::greater(), &std::pair<std::string, std::size_t>::second);
  return counts;
}

/// "core1: 60 switches in 40 slots, system GUID 0x…".
std::string describe_chassis(const Fabric& fabric, const Chassis& chassis) {
  std::set<std::string_view> slots;
  for (const SwitchId id : chassis.switches) slots.insert(chip_name(fabric.node(id)).slot());
  slots.erase("");
  const std::string guid = to_string(chassis.guid);
  const bool adds_guid = chassis.guid != Guid{} && !chassis.name.ends_with(guid);
  return fmt::format("{}: {}{}{}", printable(chassis.name), counted(chassis.switches.size(), "switch"),
                     slots.empty() ? "" : " in " + counted(slots.size(), "slot"),
                     adds_guid ? ", system GUID " + guid : "");
}

void print_chassis(const Fabric& fabric) {
  constexpr std::size_t kMostShown = 12;
  const std::vector<Chassis> all = find_chassis(fabric);
  for (std::size_t i = 0; i < std::min(all.size(), kMostShown); ++i) {
    print_verbatim_field(i == 0 ? "Chassis" : "", describe_chassis(fabric, all[i]));
  }
  if (all.size() > kMostShown) {
    print_field("", fmt::format("and {} more, which --json lists", with_commas(all.size() - kMostShown)));
  }
}

Json chassis_json(const Fabric& fabric) {
  Json list = Json::array();
  for (const Chassis& chassis : find_chassis(fabric)) {
    list.push_back({{"name", chassis.name},
                    {"guid", chassis.guid == Guid{} ? Json() : Json(to_string(chassis.guid))},
                    {"switches", chassis.switches.size()}});
  }
  return list;
}

void print_islands(const Islands& islands) {
  for (std::size_t i = 0; i < islands.planes.size(); ++i) {
    const Island& plane = islands.all[islands.planes[i]];
    print_field(fmt::format("Plane {}", i + 1),
                fmt::format("{}, {}", counted(plane.switches, "switch"), counted(plane.hosts, "host")));
    print_island(plane, true);
  }
  for (std::size_t i = 0; i < islands.all.size(); ++i) {
    if (std::ranges::count(islands.planes, i) == 0) print_island(islands.all[i], islands.all.size() == 1);
  }
}

void print_text(const Fabric& fabric, const Islands& islands) {
  print_field("Fabric", describe_counts(fabric));
  print_islands(islands);
  const auto direct = static_cast<std::size_t>(
      std::ranges::count_if(fabric.hosts(), [&](EndpointId id) { return !fabric.endpoint(id).home.valid(); }));
  if (direct > 0) print_field("Apart", fmt::format("{} cabled back to back, to no switch", counted(direct, "host")));
  print_chassis(fabric);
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

void print_object(const Fabric& fabric, const Islands& islands) {
  Json parts = Json::array();
  for (const Island& island : islands.all) parts.push_back(to_json(island));
  for (std::size_t i = 0; i < islands.planes.size(); ++i) parts[islands.planes[i]]["plane"] = i + 1;
  Json speeds = Json::object();
  for (const auto& [link, cables] : count_speeds(fabric)) speeds[link] = cables;
  print_json({{"switches", fabric.switches().size()},
              {"ca_ports", fabric.hosts().size() + fabric.count(Role::kAggregationNode)},
              {"hosts", fabric.hosts().size()},
              {"router_ports", fabric.count(Role::kRouter)},
              {"cables", fabric.cables().size()},
              {"planes", fabric.plane_count()},
              {"lmc", fabric.max_lmc()},
              {"ports_without_lid", fabric.assigned_lid_count()},
              {"speeds", speeds},
              {"islands", parts},
              {"chassis", chassis_json(fabric)}});
}

ExitCode run_info(const Arguments& arguments) {
  const Fabric fabric = arguments.fabric.load(Planes::kHandled);
  const std::vector<std::vector<SwitchId>> parts = find_islands(fabric);
  const std::vector<topology::Server> servers = topology::find_servers(fabric);
  Islands islands;
  for (const std::vector<SwitchId>& switches : parts)
    islands.all.push_back(summarise_island({fabric, switches}, servers));
  if (fabric.has_planes()) islands.planes = main_planes(fabric, parts);
  (arguments.json ? print_object : print_text)(fabric, islands);
  return ExitCode::kFine;
}

void declare_info(Command& program) {
  Command command = program.subcommand("info", "Summarise a fabric: counts, shape, levels, chassis and speeds",
                                       "ibweave info fabric.topo");
  auto& arguments = command.make<Arguments>();
  arguments.fabric.declare(command);
  command.json_flag(arguments.json);
  command.on_run([&arguments] { return run_info(arguments); });
}

const Registration info_registration("info", declare_info);

}  // namespace
}  // namespace ibweave::cli
