// Tables name their destinations by LID, and a subnet manager may have renumbered the ports since they were saved.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fabric/fabric.h"
#include "support/error.h"
#include "tables/forwarding_tables.h"

namespace ibweave::formats {

/// Leaves no route in a table, many times faster than std::fill.
void clear_row(std::span<PortNumber> row);

/// Translates the LIDs of table files to the fabric's. A LID stands for itself until an entry's GUID says otherwise.
class LidMap {
 public:
  explicit LidMap(const Fabric& fabric);

  /// None if no port of the fabric answers to this LID of the files.
  [[nodiscard]] Lid operator[](Lid written) const { return target_[written]; }
  [[nodiscard]] bool is_identity() const { return !renumbered_; }

  /// Whether some entry so far led to no port of the fabric.
  [[nodiscard]] bool has_ignored_entries() const;

  /// An entry says that `written` belongs to this port. True if an earlier one gave it to another.
  bool learn(Lid written, Guid port_guid);
  /// A table's heading says that its switch has this LID.
  void learn_heading(SwitchId id, Lid written, const Location& where);

  /// Fills all of `row` from one switch's entries, which are indexed by the LIDs of the files.
  /// Throws InputError if they give a port more LIDs than it has.
  void translate(SwitchId id, std::span<const PortNumber> entries, std::span<PortNumber> row, const Location& where);

  /// Call after the last table. Throws InputError if tables without GUIDs were made for other LIDs than the fabric's.
  void conclude(const ForwardingTables& tables, std::string_view name, Warnings& warnings) const;

 private:
  void copy_as_written(std::span<const PortNumber> entries, std::span<PortNumber> row);
  void note_deliveries(SwitchId id, std::span<const PortNumber> entries);
  [[noreturn]] void fail_for_lmc(EndpointId id, std::size_t lids, const Location& where) const;
  void warn_of_file_engine(std::string_view name, Warnings& warnings) const;
  void check_lmc(const ForwardingTables& tables, std::string_view name) const;
  void check_numbering(const ForwardingTables& tables, std::string_view name) const;

  const Fabric& fabric_;
  IdVector<Lid, Lid> target_;
  IdVector<Lid, Guid> guid_;           // 0 where no entry has given one
  std::vector<std::uint8_t> unused_;   // by LID; all ones if the fabric does not use it
  std::vector<std::uint8_t> ignored_;  // by LID; not 0 if it has an entry that leads to no port of the fabric
  bool has_guids_ = false;             // for ports other than switches
  bool renumbered_ = false;
  IdVector<EndpointId, Lid> foreign_lid_;  // the highest LID that is delivered to the endpoint but is not its own
  struct HeadingConflict {
    EndpointId owner;
    Lid written;
    std::string text;
  };
  std::vector<HeadingConflict> heading_conflicts_;
};

}  // namespace ibweave::formats
