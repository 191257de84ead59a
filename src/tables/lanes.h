// Service levels (SLs), and the virtual lanes (VLs) that switches map them to.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "fabric/fabric.h"
#include "support/matrix.h"

namespace ibweave {
inline namespace tables {

using Sl = Id<struct SlTag, std::uint8_t>;
using Lane = Id<struct LaneTag, std::uint8_t>;

inline constexpr std::size_t kSlCount = 16;
/// Reserved for management: a switch drops data that it maps there.
inline constexpr Lane kDropLane{15};

/// The SL of each path, keyed as path-sl.dump is: by source node and destination LID.
///
/// Nodes and LIDs fall into classes that share their SLs. An engine has a class per switch; an imported file has one
/// per node and per LID. The default object says SL 0 throughout.
class PathSls {
 public:
  using Class = std::uint32_t;

  PathSls() = default;
  /// Starts with SL 0 between all classes. There must be a class for every node, and every LID up to the top one.
  PathSls(IdVector<NodeId, Class> source_class, IdVector<Lid, Class> destination_class);

  /// The same for every path.
  static PathSls uniform(const Fabric& fabric, Sl sl);

  void set(Class source, Class destination, Sl sl);

  /// SLs for other nodes and LIDs, each of which takes after one of these. For "none" it has SL 0.
  [[nodiscard]] PathSls copied_from(const IdVector<NodeId, NodeId>& sources,
                                    const IdVector<Lid, Lid>& destinations) const;

  [[nodiscard]] Sl sl(NodeId source, Lid destination) const {
    return all_zero() ? Sl(0) : sls_.row(destination_class_[destination])[source_class_[source]];
  }
  /// Nodes of one class have the same SL to every destination.
  [[nodiscard]] Class source_class(NodeId source) const { return all_zero() ? 0 : source_class_[source]; }
  /// The same for the LIDs of one class, from every node.
  [[nodiscard]] Class destination_class(Lid lid) const { return all_zero() ? 0 : destination_class_[lid]; }
  /// The SLs from each class of nodes. Not if all are 0.
  [[nodiscard]] std::span<const Sl> row(Class destination) const { return sls_.row(destination); }
  /// No path has a higher SL.
  [[nodiscard]] Sl highest() const { return highest_; }
  [[nodiscard]] bool all_zero() const { return highest_ == Sl(0); }

  bool operator==(const PathSls&) const = default;

 private:
  IdVector<NodeId, Class> source_class_;
  IdVector<Lid, Class> destination_class_;
  Matrix<Sl> sls_;  // by destination, since routes are judged one destination at a time
  Sl highest_{0};
};

/// The lanes of the sixteen SLs for one pair of input and output port.
class LaneMap {
 public:
  /// SL n on lane n.
  constexpr LaneMap() = default;
  /// Every SL on one lane.
  constexpr explicit LaneMap(Lane lane) : nibbles_(0x1111111111111111U * lane.index()) {}

  [[nodiscard]] constexpr Lane lane(Sl sl) const { return Lane(nibbles_ >> (4 * sl.index()) & 15); }
  constexpr void set(Sl sl, Lane lane) {
    nibbles_ = (nibbles_ & ~(std::uint64_t{15} << (4 * sl.index()))) | std::uint64_t{lane.index()} << (4 * sl.index());
  }

  constexpr bool operator==(const LaneMap&) const = default;

 private:
  std::uint64_t nibbles_ = 0xfedcba9876543210;
};

/// The SL2VL tables of the switches. A switch without rows maps SL n to lane n; one with rows knows only those.
class Sl2VlTables {
 public:
  /// Both ports must exist on the switch.
  void set(const Fabric& fabric, SwitchId id, PortNumber in, PortNumber out, LaneMap map);

  [[nodiscard]] bool empty() const { return switches_.empty(); }
  [[nodiscard]] bool has_rows(SwitchId id) const { return !empty() && switches_[id].ports > 0; }

  /// Nothing if the switch has rows, but not this one.
  [[nodiscard]] std::optional<LaneMap> map(SwitchId id, PortNumber in, PortNumber out) const {
    if (!has_rows(id)) return LaneMap();
    const Table& table = switches_[id];
    const std::size_t row = in.index() * table.ports + out.index();
    return table.known[row] ? std::optional(table.rows[row]) : std::nullopt;
  }

  bool operator==(const Sl2VlTables&) const = default;

 private:
  struct Table {
    std::size_t ports = 0;
    std::vector<LaneMap> rows;
    std::vector<bool> known;
    bool operator==(const Table&) const = default;
  };

  IdVector<SwitchId, Table> switches_;
};

}  // namespace tables
}  // namespace ibweave
