#pragma once

#include <span>

#include "fabric/fabric.h"
#include "support/matrix.h"

namespace ibweave {
inline namespace tables {

/// An entry is a byte, and a table from outside may hold any of them.
inline constexpr std::size_t kPortValues = 256;

/// The linear forwarding tables (LFTs) of all switches: one byte per switch and LID, up to the fabric's top LID.
class ForwardingTables {
 public:
  /// Without any route.
  explicit ForwardingTables(const Fabric& fabric)
      : ports_(fabric.switches().size(), fabric.top_lid().index() + 1, PortNumber()), unknown_from_(ports_.rows()) {}
  /// For a caller that writes every row whole.
  ForwardingTables(const Fabric& fabric, Uninitialised tag)
      : ports_(fabric.switches().size(), fabric.top_lid().index() + 1, tag), unknown_from_(ports_.rows()) {}

  /// None if the switch has no route to the LID.
  [[nodiscard]] PortNumber port(SwitchId id, Lid lid) const { return row(id)[lid.index()]; }
  void set(SwitchId id, Lid lid, PortNumber port) { row(id)[lid.index()] = port; }

  /// One switch's table, indexed by LID.
  [[nodiscard]] std::span<const PortNumber> row(SwitchId id) const { return ports_.row(id.index()); }
  [[nodiscard]] std::span<PortNumber> row(SwitchId id) { return ports_.row(id.index()); }

  /// A partial table was missing from a dump or cut short: an absent entry is unknown, and need not be a dead end.
  void set_partial(SwitchId id, bool partial) { unknown_from_[id] = partial ? Lid(0) : Lid(); }
  /// The same for a dump that is whole below `first_unknown`.
  void set_partial_from(SwitchId id, Lid first_unknown) { unknown_from_[id] = first_unknown; }
  [[nodiscard]] bool is_partial(SwitchId id) const { return unknown_from_[id].valid(); }
  [[nodiscard]] bool is_unknown(SwitchId id, Lid lid) const {
    return lid >= unknown_from_[id] && !port(id, lid).valid();
  }

  bool operator==(const ForwardingTables&) const = default;

 private:
  Matrix<PortNumber> ports_;
  IdVector<SwitchId, Lid> unknown_from_;  // "none" is above every LID
};

}  // namespace tables
}  // namespace ibweave
