#pragma once

#include <cstdint>
#include <vector>

#include "tables/forwarding_tables.h"

namespace ibweave {
inline namespace tables {

/// A subnet manager sends a table to a switch in blocks of this many entries, one packet each.
inline constexpr std::size_t kLftBlockEntries = 64;

/// The rows and columns in which two sets of tables differ, both in rising order.
struct ChangedEntries {
  std::vector<SwitchId> switches;
  std::vector<Lid> lids;
};

ChangedEntries find_changes(const Fabric& fabric, const ForwardingTables& before, const ForwardingTables& after);

struct EntryChange {
  SwitchId at;
  Lid lid;
  PortNumber port;  ///< none takes the route away

  bool operator==(const EntryChange&) const = default;
};
using TableDelta = std::vector<EntryChange>;

TableDelta differences(const Fabric& fabric, const ForwardingTables& from, const ForwardingTables& to);

inline void apply_delta(const TableDelta& delta, ForwardingTables& tables) {
  for (const auto& [at, lid, port] : delta) tables.set(at, lid, port);
}

/// The entries for hosts' LIDs that `before` has, and in which `after` differs.
std::uint64_t count_changed_entries(const Fabric& fabric, const ForwardingTables& before,
                                    const ForwardingTables& after);

}  // namespace tables
}  // namespace ibweave
