// Adaptive routing as the hardware has it, over the static tables. A switch has numbered groups of ports, and each
// entry a state and a group. Unless the state is static, a packet may leave by the static port or by any port of the
// group, but for the one that it came in by.
//
// An entry takes two bytes. Static routings have none, and groups with the same ports share one set.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "tables/port_set.h"

namespace ibweave {
inline namespace tables {

/// A bounded entry keeps its choice for a burst, a free one chooses by load, and a hashed one by the packet's headers.
enum class EntryState : std::uint8_t { kStatic, kBounded, kFree, kHashed };

using PortSetId = Id<struct PortSetTag>;
/// A group's place among those of its switch. Place 0 is the empty group of all static entries.
using GroupPlace = Id<struct GroupPlaceTag, std::uint16_t>;

struct AdaptiveGroup {
  std::uint16_t number = 0;  ///< as the switch knows it
  PortSetId ports{0};

  bool operator==(const AdaptiveGroup&) const = default;
};

class AdaptiveGroups {
 public:
  static constexpr std::size_t kPlaceBits = 14;
  static constexpr std::size_t kMostPerSwitch = (1U << kPlaceBits) - 1;

  /// For a static routing.
  AdaptiveGroups() = default;
  /// With every entry static.
  explicit AdaptiveGroups(const Fabric& fabric);

  GroupPlace add_group(SwitchId id, std::uint16_t number, const PortSet& ports);
  void set(SwitchId id, Lid lid, EntryState state, GroupPlace place) {
    const std::size_t entry = static_cast<std::size_t>(state) << kPlaceBits | place.index();
    entries_.row(id.index())[lid.index()] = static_cast<std::uint16_t>(state == EntryState::kStatic ? 0 : entry);
  }

  /// Only this and has_entries_in() may be asked of a static routing.
  [[nodiscard]] bool empty() const { return groups_.empty(); }
  [[nodiscard]] bool has_entries_in(EntryState state) const;

  [[nodiscard]] const IdVector<GroupPlace, AdaptiveGroup>& of(SwitchId id) const { return groups_[id]; }
  [[nodiscard]] const PortSet& ports(PortSetId set) const { return sets_[set]; }
  [[nodiscard]] IdRange<PortSetId> sets() const { return sets_.ids(); }

  [[nodiscard]] EntryState state(SwitchId id, Lid lid) const {
    return static_cast<EntryState>(entries_.row(id.index())[lid.index()] >> kPlaceBits);
  }
  [[nodiscard]] GroupPlace place(SwitchId id, Lid lid) const {
    return GroupPlace(entries_.row(id.index())[lid.index()] & kMostPerSwitch);
  }
  [[nodiscard]] const AdaptiveGroup& group(SwitchId id, Lid lid) const { return groups_[id][place(id, lid)]; }
  /// Empty for a static entry.
  [[nodiscard]] const PortSet& ports(SwitchId id, Lid lid) const { return sets_[group(id, lid).ports]; }

  /// For kernels: each LID's state, above the kPlaceBits of its place.
  [[nodiscard]] std::span<const std::uint16_t> raw_row(SwitchId id) const { return entries_.row(id.index()); }

  bool operator==(const AdaptiveGroups&) const = default;

 private:
  IdVector<SwitchId, IdVector<GroupPlace, AdaptiveGroup>> groups_;
  Matrix<std::uint16_t> entries_;
  IdVector<PortSetId, PortSet> sets_;
  std::map<PortSet, PortSetId> set_ids_;
};

}  // namespace tables
}  // namespace ibweave
