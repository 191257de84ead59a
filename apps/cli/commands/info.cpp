#include "api/info.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "api/words.h"
#include "cli/arguments.h"
#include "cli/designs.h"

namespace ibweave::cli {
namespace {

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

void print_chassis(const Fabric& fabric, const std::vector<Chassis>& all) {
  constexpr std::size_t kMostShown = 12;
  for (std::size_t i = 0; i < std::min(all.size(), kMostShown); ++i) {
    print_verbatim_field(i == 0 ? "Chassis" : "", describe_chassis(fabric, all[i]));
  }
  if (all.size() > kMostShown) {
    print_field("", fmt::format("and {} more, which --json lists", with_commas(all.size() - kMostShown)));
  }
}

/// `alone` if the fabric has no other.
void print_island(const api::Island& island, bool alone) {
  const std::string size = fmt::format(" ({}, {})", counted(island.switches, "switch"), counted(island.hosts, "host"));
  print_field(alone ? "Shape" : "Island", island.description + (alone ? "" : size));
  for (std::size_t i = island.levels.size(); i-- > 0;) {
    const api::LevelCount& level = island.levels[i];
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
  if (island.oversubscription) parts.push_back("oversubscription " + describe_ratio(*island.oversubscription));
  if (!parts.empty()) print_field("", join(parts, ", "));
}

void print_islands(const api::InfoResult& result) {
  for (std::size_t i = 0; i < result.planes.size(); ++i) {
    const api::Island& plane = result.islands[result.planes[i]];
    print_field(fmt::format("Plane {}", i + 1),
                fmt::format("{}, {}", counted(plane.switches, "switch"), counted(plane.hosts, "host")));
    print_island(plane, true);
  }
  for (std::size_t i = 0; i < result.islands.size(); ++i) {
    if (std::ranges::count(result.planes, i) == 0) print_island(result.islands[i], result.islands.size() == 1);
  }
}

void print_info_text(const api::InfoResult& result) {
  const Fabric& fabric = result.fabric;
  print_field("Fabric", api::describe_counts(fabric));
  print_islands(result);
  const auto direct = static_cast<std::size_t>(
      std::ranges::count_if(fabric.hosts(), [&](EndpointId id) { return !fabric.endpoint(id).home.valid(); }));
  if (direct > 0) print_field("Apart", fmt::format("{} cabled back to back, to no switch", counted(direct, "host")));
  print_chassis(fabric, result.chassis);
  std::vector<std::string> speeds;
  for (const auto& [link, cables] : result.speeds) {
    speeds.push_back(
        fmt::format("{} at {}", with_commas(cables), link == Link() ? "an unknown rate" : to_string(link)));
  }
  if (!speeds.empty()) print_field("Cables", join(speeds, ", "));
  const std::size_t missing = fabric.assigned_lid_count();
  print_field("LIDs", missing == 0 ? fmt::format("up to {}", fabric.top_lid().index())
                                   : fmt::format("missing on {}; `route` assigns them", counted(missing, "port")));
}

void declare_info(Command& program) {
  Command command = program.subcommand("info", "Summarise a fabric: counts, shape, levels, chassis and speeds",
                                       "ibweave info fabric.topo");
  const auto& source = declare_fabric(command);
  auto& more = command.make<std::vector<std::string>>();
  command.positional("MORE", more, 0, "More fabrics, to set side by side");
  const bool& json = command.json_flag();
  command.on_run([&] {
    if (!more.empty()) {
      show(json, compare_designs(source, more, std::nullopt), print_designs);
      return ExitCode::kFine;
    }
    const Fabric fabric = api::load_fabric(source, console());
    show(json, api::info(fabric, console()), print_info_text);
    return ExitCode::kFine;
  });
}

const Registration info_registration("info", declare_info);

}  // namespace
}  // namespace ibweave::cli
