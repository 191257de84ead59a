#include <algorithm>
#include <bit>
#include <map>

#include "fabric/limits.h"
#include "formats/config/list_files.h"
#include "formats/text/cursor.h"
#include "formats/topology/fabric_file.h"
#include "formats/topology/port_values.h"

namespace ibweave::formats {
namespace {

/// Site-wide files name more than one subnet has, so only a file that matches nothing is worth a word.
void apply_node_names(const std::string& path, FabricBuilder& builder, Warnings& warnings) {
  std::map<Guid, std::string> names;
  LineScanner scanner(path);
  read_guid_list(scanner, [&](Guid guid, std::string_view name) {
    if (name.starts_with('"')) name = name.substr(1, name.rfind('"') - 1);  // a `#` may have cut the last quote off
    if (name.empty()) scanner.fail_expecting("a name after the GUID");
    check_description(name, scanner.location());
    names.try_emplace(guid, name);
  });
  bool any = false;
  for (FabricBuilder::DraftNode& draft : builder.nodes) {
    const auto found = names.find(draft.node.guid);
    if (found == names.end()) continue;
    draft.node.description = found->second;
    any = true;
  }
  if (!any) warnings.add({scanner.name()}, "no node of the fabric has any of these GUIDs");
}

std::map<Guid, Address> read_guid2lid(LineScanner& scanner) {
  std::map<Guid, Address> ranges;
  read_guid_list(scanner, [&](Guid guid, std::string_view arguments) {
    Cursor cursor(arguments);
    const std::uint64_t first = scanner.require(cursor.number(), "the first and last LID");
    const std::uint64_t last = scanner.require(cursor.number(), "the first and last LID");
    if (first != 0 && lid_as_shown(first) == 0) return;  // the port had no LID
    const std::uint64_t count = last - first + 1;
    const bool unicast = first > 0 && first <= last && last <= kMaxUnicastLid;
    if (!unicast || !std::has_single_bit(count) || count > 1U << kMaxLmc || first % count != 0) {
      scanner.fail_expecting("an aligned range of 1, 2, 4 … 128 unicast LIDs");
    }
    ranges[guid] = {guid, first, static_cast<std::size_t>(std::countr_zero(count))};
  });
  return ranges;
}

/// A port that the file does not list keeps its LIDs, unless the file gives them to another.
void apply_guid2lid(const std::string& path, FabricBuilder& builder) {
  LineScanner scanner(path);
  const std::map<Guid, Address> ranges = read_guid2lid(scanner);
  const Location origin{builder.keep_file_name(scanner.name())};
  std::vector<bool> taken(kMaxUnicastLid + 1);
  std::vector<Address*> unlisted;
  for (auto& [port, address, where] : builder.addresses) {
    const Guid implied{raw(builder.nodes[port.node].node.guid) + port.number.index()};
    const auto found = ranges.find(address.guid == Guid{} ? implied : address.guid);
    if (found == ranges.end()) {
      unlisted.push_back(&address);
      continue;
    }
    address = found->second;
    where = origin;
    std::fill_n(taken.begin() + static_cast<std::ptrdiff_t>(address.lid), 1U << address.lmc, true);
  }
  if (unlisted.size() == builder.addresses.size()) {
    throw InputError(origin, "no port of the fabric has any of these GUIDs", "give the guid2lid file of this subnet");
  }
  for (Address* const address : unlisted) {
    const std::size_t end = std::min(address->lid + (1U << std::min(address->lmc, kMaxLmc)), taken.size());
    for (std::size_t lid = address->lid; lid < end && address->lid != 0; ++lid) {
      if (taken[lid]) address->lid = 0;
    }
  }
}

}  // namespace

void apply_supplements(const FabricSupplements& supplements, FabricBuilder& builder, Warnings& warnings) {
  if (!supplements.node_name_map.empty()) apply_node_names(supplements.node_name_map, builder, warnings);
  if (!supplements.guid2lid.empty()) apply_guid2lid(supplements.guid2lid, builder);
  if (const auto most = static_cast<std::uint8_t>(supplements.data_lanes); most > 0) {
    for (FabricBuilder::DraftCable& cable : builder.cables) {
      if (cable.link.data_lanes == 0 || cable.link.data_lanes > most) cable.link.data_lanes = most;
    }
  }
}

}  // namespace ibweave::formats
