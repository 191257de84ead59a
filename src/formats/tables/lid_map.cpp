#include "formats/tables/lid_map.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include <fmt/core.h>

#include "fabric/describe.h"
#include "support/text.h"
#include "tables/changes.h"

namespace ibweave::formats {
namespace {

constexpr std::size_t kLids = kMaxUnicastLid + 1;

[[noreturn]] void fail_for_numbering(const Fabric& fabric, std::string_view evidence) {
  throw InputError(
      fmt::format("{}{}, and the entries carry no GUIDs to match them by", evidence,
                  fabric.assigned_lid_count() > 0 ? " (the fabric file leaves LIDs unassigned)" : ""),
      "use a fabric file from the same moment as the tables, tables with GUIDs, or --guid2lid with the tables' LIDs");
}

/// Whether the endpoint's own switch is known not to hand it its first LID.
bool misses_own_lid(const ForwardingTables& tables, const Endpoint& endpoint) {
  return endpoint.home.valid() && !tables.is_unknown(endpoint.home, endpoint.lid) &&
         tables.port(endpoint.home, endpoint.lid) != endpoint.home_port;
}

}  // namespace

void clear_row(std::span<PortNumber> row) { std::memset(static_cast<void*>(row.data()), UINT8_MAX, row.size()); }

LidMap::LidMap(const Fabric& fabric)
    : fabric_(fabric),
      target_(kLids),
      guid_(kLids),
      unused_(kLids, UINT8_MAX),
      ignored_(kLids),
      foreign_lid_(fabric.endpoints().size()) {
  for (const Lid lid : lids_in_use(fabric)) {
    target_[lid] = lid;
    unused_[lid.index()] = 0;
  }
}

bool LidMap::has_ignored_entries() const { return std::ranges::max(ignored_) != 0; }

bool LidMap::learn(Lid written, Guid port_guid) {
  const EndpointId id = fabric_.find_endpoint(port_guid);
  const Guid earlier = std::exchange(guid_[written], port_guid);
  const bool changed = earlier != Guid{} && earlier != port_guid;
  if (!id.valid()) return changed;  // the LID stands as written, as it does for OpenSM
  const Endpoint& endpoint = fabric_.endpoint(id);
  has_guids_ = has_guids_ || endpoint.role != Role::kSwitch;
  const Lid target = target_[written] = endpoint.lid + written.index() % endpoint.lid_count();
  if (target == written) return changed;
  renumbered_ = true;
  if (!fabric_.find_endpoint(guid_[target]).valid()) target_[target] = Lid();
  return changed;
}

void LidMap::learn_heading(SwitchId id, Lid written, const Location& where) {
  const Endpoint& endpoint = fabric_.endpoint(Fabric::endpoint_of(id));
  if (endpoint.lids().contains(written) || has_guids_ || heading_conflicts_.size() > fabric_.switches().size()) return;
  heading_conflicts_.push_back({Fabric::endpoint_of(id), written,
                                fmt::format("{}: {} has LID {} here but {} in the fabric", to_string(where),
                                            name_of(fabric_, id), written.index(), endpoint.lid.index())});
}

void LidMap::translate(SwitchId id, std::span<const PortNumber> entries, std::span<PortNumber> row,
                       const Location& where) {
  clear_row(row);
  if (!has_guids_) note_deliveries(id, entries);
  if (is_identity()) return copy_as_written(entries, row);
  for (const Lid written : IdRange<Lid>(0, entries.size())) {
    const PortNumber port = entries[written.index()];
    const Lid target = target_[written];
    if (!port.valid()) continue;
    if (!target.valid()) {
      ignored_[written.index()] = 1;
    } else if (std::exchange(row[target.index()], port).valid()) {
      const Guid guid = fabric_.endpoint(fabric_.owner(target)).guid;
      fail_for_lmc(fabric_.owner(target), static_cast<std::size_t>(std::ranges::count(guid_, guid)), where);
    }
  }
}

/// Without a branch, so that the loops are vectorised. "No route" is all ones.
void LidMap::copy_as_written(std::span<const PortNumber> entries, std::span<PortNumber> row) {
  const auto* const ports = reinterpret_cast<const std::uint8_t*>(entries.data());
  auto* const copied = reinterpret_cast<std::uint8_t*>(row.data());
  const std::uint8_t* const unused = unused_.data();
  std::uint8_t* const ignored = ignored_.data();
  for (std::size_t lid = 0; lid < std::min(entries.size(), row.size()); ++lid) copied[lid] = ports[lid] | unused[lid];
  for (std::size_t lid = 0; lid < entries.size(); ++lid)
    ignored[lid] |= static_cast<std::uint8_t>(~ports[lid] & unused[lid]);
}

void LidMap::note_deliveries(SwitchId id, std::span<const PortNumber> entries) {
  // Few entries are deliveries, and text is searched many bytes at a time.
  const std::string_view ports(reinterpret_cast<const char*>(entries.data()), entries.size());
  for (const PortId link : fabric_.ports(id)) {
    const Port& port = fabric_.port(link);
    const EndpointId to = port.peer.valid() ? fabric_.port(port.peer).endpoint : port.endpoint;
    if (!to.valid()) continue;
    const auto number = static_cast<char>(port.number.index());
    for (std::size_t lid = ports.find(number, 1); lid != std::string_view::npos; lid = ports.find(number, lid + 1)) {
      if (fabric_.owner(Lid(lid)) != fabric_.endpoint(to).first_plane) foreign_lid_[to] = Lid(lid);
    }
  }
}

void LidMap::fail_for_lmc(EndpointId id, std::size_t lids, const Location& where) const {
  throw InputError(where,
                   fmt::format("the tables route {} to {}, but the fabric gives it {}", counted(lids, "LID"),
                               name_of(fabric_, id), fabric_.endpoint(id).lid_count()),
                   fmt::format("if the subnet runs with that LMC, add --lmc {}", std::bit_width(lids - 1)));
}

/// An LMC that the fabric file lacks shows as a run of unused LIDs behind each host's own.
void LidMap::check_lmc(const ForwardingTables& tables, std::string_view name) const {
  EndpointId example;
  std::size_t range = 0;
  for (const EndpointId id : fabric_.hosts()) {
    const Endpoint& host = fabric_.endpoint(id);
    if (!host.home.valid() || tables.is_partial(host.home)) continue;
    const Lid last = foreign_lid_[id];
    if (!last.valid() || last < host.lid || fabric_.owner(last).valid() || misses_own_lid(tables, host)) return;
    range = last.index() - host.lid.index() + 1;
    if (!std::has_single_bit(range) || host.lid.index() % range != 0) return;
    example = id;
  }
  if (example.valid()) fail_for_lmc(example, range, {name});
}

/// A renumbered port gets another LID in place of its own. A few of those within one switch are likelier to be faults.
void LidMap::check_numbering(const ForwardingTables& tables, std::string_view name) const {
  std::size_t swapped = 0;
  for (const EndpointId id : fabric_.endpoints()) {
    const Endpoint& endpoint = fabric_.endpoint(id);
    if (!foreign_lid_[id].valid() || !misses_own_lid(tables, endpoint)) continue;
    if (const EndpointId owner = fabric_.owner(foreign_lid_[id]); owner.valid()) {
      const Endpoint& other = fabric_.endpoint(owner);
      if (!misses_own_lid(tables, other)) continue;
      if (other.home == endpoint.home && ++swapped <= std::max<std::size_t>(2, fabric_.hosts().size() / 2)) continue;
    }
    fail_for_numbering(fabric_, fmt::format("{}: {} has LID {} in these tables but {} in the fabric", name,
                                            name_of(fabric_, id), foreign_lid_[id].index(), endpoint.lid.index()));
  }
}

/// OpenSM writes every line, in the order of the file, even where no port has the LID.
void LidMap::warn_of_file_engine(std::string_view name, Warnings& warnings) const {
  std::vector<EndpointId> overwritten;
  std::size_t last_ignored = 0;
  for (const Lid written : target_.ids()) {
    const Lid target = target_[written];
    if (target.valid() && written < target && ignored_[target.index()] != 0)
      overwritten.push_back(fabric_.owner(target));
    if (ignored_[written.index()] != 0) last_ignored = written.index();
  }
  if (!overwritten.empty()) {
    warnings.add({name}, fmt::format("`opensm -R file` would load other routes than these for {}, such as that of {}: "
                                     "it lets the lines of an absent port overwrite those that it has moved to the "
                                     "same LID; write the tables anew with `route --from`",
                                     counted(overwritten.size(), "LID"), name_of(fabric_, overwritten.front())));
  }
  if (last_ignored / kLftBlockEntries <= fabric_.top_lid().index() / kLftBlockEntries) return;
  warnings.add({name},
               fmt::format("a newly started `opensm -R file` would corrupt its heap with the entries for LID {}, "
                           "so far above the fabric's top LID; write the tables anew with `route --from`",
                           last_ignored));
}

void LidMap::conclude(const ForwardingTables& tables, std::string_view name, Warnings& warnings) const {
  if (!has_guids_) {
    for (const auto& [owner, written, text] : heading_conflicts_) {
      if (fabric_.owner(target_[written]) != owner) fail_for_numbering(fabric_, text);
    }
    check_lmc(tables, name);
    check_numbering(tables, name);
  }
  // `route` gives the top LID to a switch where the fabric has none of its own.
  const bool lacks_lids = fabric_.assigned_lid_count() > 0;
  const auto is_moved_switch = [&](Lid written) {
    const Endpoint& endpoint = fabric_.endpoint(fabric_.owner(target_[written]));
    return endpoint.role == Role::kSwitch && written > fabric_.top_lid() && lacks_lids;
  };
  std::size_t moved = 0;
  std::size_t inherited = 0;
  for (const Lid lid : target_.ids()) {
    if (!target_[lid].valid()) continue;
    if (target_[lid] != lid && !is_moved_switch(lid)) ++moved;
    if (guid_[lid] != Guid{} && !fabric_.find_endpoint(guid_[lid]).valid()) ++inherited;
  }
  if (moved > 0) {
    warnings.add({name}, fmt::format("the tables number the ports differently from the fabric; {} remapped by GUID",
                                     counted(moved, "LID")));
  }
  if (inherited > 0) {
    warnings.add({name}, fmt::format("took {} as written, since the fabric lacks the port GUIDs given for them",
                                     counted(inherited, "LID")));
  }
  const auto is_set = [](std::uint8_t flag) { return flag != 0; };
  if (const auto first = std::ranges::find_if(ignored_, is_set); first != ignored_.end()) {
    warnings.add({name}, fmt::format("ignored the entries for {} that no port of the fabric has, starting at LID {}",
                                     counted(static_cast<std::size_t>(std::ranges::count_if(ignored_, is_set)), "LID"),
                                     first - ignored_.begin()));
    warn_of_file_engine(name, warnings);
  }
}

}  // namespace ibweave::formats
