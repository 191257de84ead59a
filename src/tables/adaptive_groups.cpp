#include "tables/adaptive_groups.h"

#include <algorithm>

#include "support/assert.h"

namespace ibweave {
inline namespace tables {

AdaptiveGroups::AdaptiveGroups(const Fabric& fabric)
    : groups_(fabric.switches().size(), IdVector<GroupPlace, AdaptiveGroup>(1)),
      entries_(fabric.switches().size(), fabric.top_lid().index() + 1, std::uint16_t{0}),
      sets_(1),
      set_ids_{{PortSet(), PortSetId(0)}} {}

GroupPlace AdaptiveGroups::add_group(SwitchId id, std::uint16_t number, const PortSet& ports) {
  IBWEAVE_ASSERT(groups_[id].size() <= kMostPerSwitch);
  const auto [set, is_new] = set_ids_.try_emplace(ports, sets_.size());
  if (is_new) sets_.add(ports);
  return groups_[id].add({number, set->second});
}

bool AdaptiveGroups::has_entries_in(EntryState state) const {
  const auto is_in_it = [&](std::uint16_t entry) { return static_cast<EntryState>(entry >> kPlaceBits) == state; };
  for (std::size_t row = 0; row < entries_.rows(); ++row) {
    if (std::ranges::any_of(entries_.row(row), is_in_it)) return true;
  }
  return false;
}

}  // namespace tables
}  // namespace ibweave
