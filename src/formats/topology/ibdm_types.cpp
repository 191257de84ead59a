#include "formats/topology/ibdm_types.h"

#include <array>
#include <cstdlib>
#include <filesystem>
#include <set>

#include <fmt/core.h>

#include "fabric/limits.h"
#include "formats/text/cursor.h"
#include "formats/topology/port_values.h"
#include "support/text.h"

namespace ibweave::formats {
namespace {

struct BuiltInType {
  std::string_view names;
  NodeKind kind;
  std::size_t port_count;
  std::size_t highest_port = port_count;  ///< with every port split, and the one inside for SHARP
  std::size_t twin_cages = 0;             ///< each holds two ports, labelled 1/CAGE/1 and 1/CAGE/2
};

constexpr auto kBuiltInTypes = std::to_array<BuiltInType>(
    {{"MTS3600,Shark,IS4,F464M", NodeKind::kSwitch, 36},
     {"MTS2400,MTS2400-24,MTS2400-12T4,Reindeer", NodeKind::kSwitch, 24},
     {"MTS800,Buffalo", NodeKind::kSwitch, 8},
     {"MT25408,Eagle,MHEH28,MHGH28,MT23108,Cougar,MT25208,Lion,MT25218,LionMini", NodeKind::kCa, 2},
     {"MT25204,Cheetah,MHGS18-XT", NodeKind::kCa, 1},
     {"SX6005,SX6012", NodeKind::kSwitch, 12},
     {"SX6015,SX6018", NodeKind::kSwitch, 18},
     {"IS5025,IS5030,IS5035,SX6025,SX6036", NodeKind::kSwitch, 36},
     {"SB7700,SB7780,SB7790,SB7800,SB7880,SB7890", NodeKind::kSwitch, 36, 37},
     {"QM8700,QM8790", NodeKind::kSwitch, 40, 81},
     {"QM9700,QM9701,QM9790", NodeKind::kSwitch, 64, 129, 32},
     {"Q3400", NodeKind::kSwitch, 144}});

SystemType expand(const BuiltInType& built_in) {
  const SystemChip chip{"U1", built_in.kind, built_in.port_count};
  SystemType type{.only_chip = chip};
  for (std::size_t n = 1; n <= built_in.highest_port; ++n) {
    const SystemPort port{chip, PortNumber(n)};
    type.ports[fmt::format("P{}", n)] = type.ports[fmt::format("U1/P{}", n)] = port;
    if (n <= 2 * built_in.twin_cages) type.ports[fmt::format("P1/{}/{}", (n + 1) / 2, 2 - n % 2)] = port;
  }
  return type;
}

SystemTypes expand_built_in_types() {
  SystemTypes types;
  for (const BuiltInType& built_in : kBuiltInTypes) {
    const SystemType type = expand(built_in);
    for (const std::string_view name : split(built_in.names, ",")) types.emplace(name, type);
  }
  return types;
}

/// "QM9700" of the part number "MQM9700-NS2F".
std::string_view model_of(std::string_view part_number) {
  if (part_number.starts_with('M')) part_number.remove_prefix(1);
  return part_number.substr(0, part_number.find_first_of("-_"));
}

}  // namespace

std::optional<SystemPort> SystemType::port(std::string_view name) const {
  if (const auto found = ports.find(name); found != ports.end()) return found->second;
  if (!is_server) return std::nullopt;
  const std::size_t slash = name.rfind('/');
  const std::string_view last = name.substr(slash + 1);
  const std::uint64_t number = last.starts_with('P') ? parse_unsigned(last.substr(1)).value_or(0) : 0;
  if (number == 0 || number > kMostAdapterPorts) return std::nullopt;
  return SystemPort{{.name = std::string(last == name ? "" : name.substr(0, slash))}, PortNumber(number)};
}

/// TOPSYSTEM names; NODE SW 8 chip U1; 1 -> P1; 2 -> U2 7
void read_ibnl(LineScanner& scanner, SystemTypes& types) {
  SystemType type;
  std::string names;
  SystemChip chip;
  std::size_t chips = 0;
  while (scanner.next_data()) {
    Cursor cursor(before_comment(scanner.line()));
    if (cursor.take("TOPSYSTEM")) {
      names = cursor.rest();
    } else if (cursor.take("SUBSYSTEM")) {
      type.is_chassis = true;
    } else if (cursor.take("NODE")) {
      ++chips;
      chip.kind = cursor.word() == "SW" ? NodeKind::kSwitch : NodeKind::kCa;
      chip.port_count = scanner.require(cursor.decimal(), "a port count");
      cursor.word();  // the device
      chip.name = cursor.word();
      check_description(chip.name, scanner.location());
    } else if (const std::optional number = cursor.decimal(); number && cursor.word().ends_with("->")) {
      type.ports[std::string(cursor.word())] = {chip, require_port(scanner, number)};
      type.is_chassis = type.is_chassis || !cursor.at_end();
    }
  }
  type.is_chassis = type.is_chassis || chips == 0;
  if (chips == 1) type.only_chip = chip;
  for (const std::string_view name : split(names, ", \t")) types[std::string(name)] = type;
}

SystemTypes load_system_types() {
  SystemTypes types;
  const char* const search_path = std::getenv("IBDM_IBNL_PATH");
  for (const std::string_view folder : split(search_path == nullptr ? "" : search_path, ":,")) {
    std::set<std::filesystem::path> files;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(folder, error)) files.insert(entry.path());
    for (const std::filesystem::path& file : files) {
      if (file.extension() != ".ibnl") continue;
      LineScanner scanner(file.string());
      read_ibnl(scanner, types);
    }
  }
  return types;
}

const SystemType* built_in_system_type(std::string_view name) {
  static const SystemType server{.is_server = true};
  static const SystemTypes types = expand_built_in_types();
  if (name.starts_with("HCA")) return &server;
  for (const std::string_view key : {name, model_of(name)}) {
    if (const auto found = types.find(key); found != types.end()) return &found->second;
  }
  return nullptr;
}

}  // namespace ibweave::formats
