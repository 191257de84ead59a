#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "fabric/describe.h"
#include "formats/tables/companion_readers.h"
#include "formats/text/cursor.h"
#include "formats/text/stray_lines.h"

namespace ibweave::formats {
namespace {

void read_entry(const Fabric& fabric, const LineScanner& scanner, SwitchId id,
                std::map<Lid, std::set<PortId>>& ports_of) {
  Cursor cursor(scanner.line());
  const std::uint64_t mlid = cursor.hex().value_or(0);
  if (mlid < kFirstMulticastLid.index() || mlid >= Lid().index() || !cursor.take(":")) {
    scanner.fail_expecting("a multicast LID from 0xC000 to 0xFFFE and a colon");
  }
  while (!cursor.at_end()) {
    const bool cut = scanner.line_is_unfinished() && cursor.rest().size() < std::string_view("0x000").size();
    const std::uint64_t number = scanner.require(cut ? std::nullopt : cursor.hex(), "ports in hex");
    if (!id.valid()) continue;
    if (number >= fabric.ports(id).size()) {
      scanner.fail(fmt::format("{} has no port {}", name_of(fabric, id), number),
                   "give the multicast tables of this fabric");
    }
    ports_of[Lid(mlid)].insert(fabric.ports(id)[number]);
  }
}

}  // namespace

std::vector<MulticastTree> read_multicast(const Fabric& fabric, LineScanner& scanner, Warnings& warnings) {
  std::map<Lid, std::set<PortId>> ports_of;
  std::optional<SwitchId> current;
  StrayLines strays(warnings);
  bool any_line = false;
  bool any_known = false;
  while (scanner.next_data()) {
    any_line = true;
    Cursor cursor(scanner.line());
    if (cursor.take("Switch") && (cursor.at_end() || cursor.rest().starts_with('0'))) {
      const Guid guid{scanner.require(cursor.hex(), "the switch's GUID")};
      current = fabric.as_switch(fabric.find_node(guid));
      any_known = any_known || current->valid();
      if (!current->valid()) warnings.add(scanner.location(), "ignored a switch that the fabric lacks");
    } else if (cursor.at_0x()) {
      read_entry(fabric, scanner, scanner.require(current, "a Switch line before the entry"), ports_of);
    } else {
      strays.ignore(scanner, cursor.take("LID"));
    }
  }
  if (any_line && !current) strays.refuse_file(scanner, "the file holds no multicast table", "give an .mcfdbs file");
  if (current && !any_known)
    throw InputError({scanner.name()}, "these tables are for none of the fabric's switches",
                     "give those of this fabric");

  std::vector<MulticastTree> trees;
  trees.reserve(ports_of.size());
  for (const auto& [mlid, ports] : ports_of) trees.push_back({.mlid = mlid, .ports = {ports.begin(), ports.end()}});
  return trees;
}

}  // namespace ibweave::formats
