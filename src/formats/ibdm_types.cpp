#include "formats/ibdm_types.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "formats/cable_list.h"
#include "formats/cursor.h"
#include "support/text.h"

namespace ibweave {
namespace {

struct BuiltInType {
  std::string_view names;
  NodeKind kind;
  std::size_t port_count;
};

constexpr std::array<BuiltInType, 5> kBuiltInTypes = {
    {{"MTS3600,Shark,IS4,F464M", NodeKind::kSwitch, 36},
     {"MTS2400,MTS2400-24,MTS2400-12T4,Reindeer", NodeKind::kSwitch, 24},
     {"MTS800,Buffalo", NodeKind::kSwitch, 8},
     {"MT25408,Eagle,MHEH28,MHGH28,MT23108,Cougar,MT25208,Lion,MT25218,LionMini", NodeKind::kCa, 2},
     {"MT25204,Cheetah,MHGS18-XT", NodeKind::kCa, 1}}};

}  // namespace

/// TOPSYSTEM names; NODE SW 8 chip U1; 1 -> P1
void read_ibnl(LineScanner& scanner, SystemTypes& types) {
  SystemType type;
  std::string names;
  std::size_t parts = 0;
  while (scanner.next_data()) {
    Cursor cursor(scanner.line());
    if (cursor.take("TOPSYSTEM")) {
      names = cursor.rest();
    } else if (cursor.take("SUBSYSTEM")) {
      type.is_single_chip = false;
    } else if (cursor.take("NODE")) {
      ++parts;
      type.kind = cursor.word() == "SW" ? NodeKind::kSwitch : NodeKind::kCa;
      type.port_count = scanner.require(cursor.decimal(), "a port count");
    } else if (const std::optional number = cursor.decimal(); number && cursor.word().ends_with("->")) {
      type.ports[std::string(cursor.word())] = require_port(scanner, number);
    }
  }
  type.is_single_chip = type.is_single_chip && parts == 1;
  for (const std::string_view name : split(names, ", \t")) types[std::string(name)] = type;
}

SystemTypes load_system_types() {
  SystemTypes types;
  for (const auto& [names, kind, port_count] : kBuiltInTypes) {
    SystemType type{kind, port_count};
    for (std::size_t n = 1; n <= port_count; ++n) type.ports["P" + std::to_string(n)] = PortNumber(n);
    for (const std::string_view name : split(names, ",")) types[std::string(name)] = type;
  }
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

bool is_built_in_system_type(std::string_view name) {
  return std::ranges::any_of(kBuiltInTypes,
                             [&](const BuiltInType& type) { return std::ranges::count(split(type.names, ","), name); });
}

}  // namespace ibweave
