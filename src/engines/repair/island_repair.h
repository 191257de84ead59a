// The steps of a repair, for one connected graph.
#pragma once

#include <optional>
#include <vector>

#include "engines/repair/inspection.h"
#include "engines/repair/mender.h"
#include "engines/repair/repair.h"
#include "engines/repair/tree_finder.h"
#include "tables/link_loads.h"

namespace ibweave::engines {

class IslandRepair {
 public:
  /// Fills the island's rows of `routing`, whose lanes must be complete, with what is left of the old tables.
  IslandRepair(SwitchGraph graph, const Routing& previous, const LinkLoads& old_loads, Routing& routing,
               const Control& control);
  IslandRepair(const IslandRepair&) = delete;
  IslandRepair& operator=(const IslandRepair&) = delete;
  ~IslandRepair() = default;

  /// False if the pairs' SLs leave some of them without a safe route.
  bool mend(const RepairOptions& options);
  /// Gives returned cables their share, or with a budget spends it anywhere.
  void rebalance(std::optional<std::uint64_t> budget);

  [[nodiscard]] const Inspection& inspection() const { return inspection_; }
  [[nodiscard]] std::size_t lanes() const { return lanes_.lanes(); }
  [[nodiscard]] bool was_unsafe() const { return was_unsafe_; }
  /// Whether working routes had to give way to the reserved tree.
  [[nodiscard]] bool made_room() const { return made_room_; }
  /// Nothing if none fits.
  [[nodiscard]] std::optional<std::vector<PortId>> escape_tree() const;

 private:
  [[nodiscard]] IdVector<Channel, bool> tree_hint() const;
  [[nodiscard]] std::vector<Channel> idle_channels() const;
  void keep_heaviest_waits(const IdVector<Channel, bool>* tree_first);
  void make_room_for_tree();
  std::size_t mend_in_turn(const MendingRules& rules, std::vector<Lid>& lids);
  bool attempt(MendingRules rules, bool hitless);

  SwitchGraph graph_;
  const Routing& previous_;
  const Control& control_;
  ChannelIndex index_;
  LaneModel lanes_;
  WaitGraph waits_;
  Inspection inspection_;
  RepairState state_;
  IdVector<Vertex, bool> without_multicast_;
  std::optional<FoundTree> tree_;
  bool was_unsafe_ = false;
  bool made_room_ = false;
};

}  // namespace ibweave::engines
