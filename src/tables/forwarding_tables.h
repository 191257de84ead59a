#pragma once

#include <span>

#include "fabric/fabric.h"
#include "support/matrix.h"

namespace ibweave {

/// The linear forwarding tables (LFTs) of all switches: one byte per switch and LID, up to the fabric's top LID.
class ForwardingTables {
 public:
  /// Without any route.
  explicit ForwardingTables(const Fabric& fabric)
      : ports_(fabric.switches().size(), fabric.top_lid().index() + 1, PortNumber()), partial_(ports_.rows()) {}
  /// For a caller that writes every row whole.
  ForwardingTables(const Fabric& fabric, Uninitialised tag)
      : ports_(fabric.switches().size(), fabric.top_lid().index() + 1, tag), partial_(ports_.rows()) {}

  /// None if the switch has no route to the LID.
  [[nodiscard]] PortNumber port(SwitchId id, Lid lid) const { return row(id)[lid.index()]; }
  void set(SwitchId id, Lid lid, PortNumber port) { row(id)[lid.index()] = port; }

  /// One switch's table, indexed by LID.
  [[nodiscard]] std::span<const PortNumber> row(SwitchId id) const { return ports_.row(id.index()); }
  [[nodiscard]] std::span<PortNumber> row(SwitchId id) { return ports_.row(id.index()); }

  /// A partial table was missing from a dump or cut short: an absent entry is unknown, and need not be a dead end.
  void set_partial(SwitchId id, bool partial) { partial_[id] = partial; }
  [[nodiscard]] bool is_partial(SwitchId id) const { return partial_[id]; }

  bool operator==(const ForwardingTables&) const = default;

 private:
  Matrix<PortNumber> ports_;
  IdVector<SwitchId, bool> partial_;
};

}  // namespace ibweave
