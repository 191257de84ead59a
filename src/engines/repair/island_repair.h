// The steps of a repair, for one connected graph.
#pragma once

#include <optional>
#include <vector>

#include "engines/repair/escape_finder.h"
#include "engines/repair/inspection.h"
#include "engines/repair/local_repair.h"
#include "engines/repair/repair.h"
#include "tables/link_loads.h"

namespace ibweave::engines {

struct OldRouting {
  const Routing& routing;
  NextHops hops;
  const Survey* survey = nullptr;
  /// Counted when first needed, since that takes a third of the time where nothing moves.
  std::optional<LinkLoads> loads;
};

enum class Room : std::uint8_t {
  kDifferences,  ///< the turns that only one of two sets of tables takes
  kAllTurns      ///< of the other set
};

class IslandRepair {
 public:
  /// Fills the island's rows of `routing`, whose lanes must be complete, with what is left of the old tables.
  IslandRepair(SwitchGraph graph, OldRouting& old, const NextHops& hops, Routing& routing, const Control& control);

  /// Has mend() keep these dependencies before all others, and those of an earlier call first.
  void leave_room_for(const NextHops& other, Room room);
  /// False if the pairs' SLs leave some of them without a safe route.
  bool mend(const RepairOptions& options);
  /// Gives returned cables their share, or with a budget spends it anywhere.
  void rebalance(std::optional<std::uint64_t> budget);

  [[nodiscard]] const Inspection& inspection() const { return inspection_; }
  [[nodiscard]] std::size_t lanes() const { return state_.lanes.lanes(); }
  /// Whether there are cables, and no old entry uses any.
  [[nodiscard]] bool lacks_routes() const {
    return !graph_.channels().empty() && inspection_.returned.size() == graph_.channels().size();
  }
  /// See Mending. The cable that a drained switch keeps may be another than before, which is no return.
  [[nodiscard]] std::uint64_t growth(const IdVector<PortId, bool>& is_avoided) const;
  [[nodiscard]] bool made_hot_spot() const {
    return busiest_before_ && state_.loads.busiest() > tuning::kMendedHotSpot * *busiest_before_;
  }
  /// Whether working routes had to give way to the escape tree.
  [[nodiscard]] bool made_room() const { return made_room_; }
  /// Nothing if none fits.
  [[nodiscard]] std::optional<std::vector<PortId>> escape_tree() const;

 private:
  [[nodiscard]] IdVector<Channel, bool> tree_hint() const;
  [[nodiscard]] std::vector<Channel> idle_channels() const;
  void keep_heaviest_dependencies(const IdVector<Channel, bool>* tree_first);
  void make_room_for_tree();
  bool mend_round_kept_turns();
  void count_loads();
  bool attempt(LocalRepairRules rules, bool hitless);

  RepairState state_;
  const SwitchGraph& graph_;
  OldRouting& old_;
  const Routing& previous_;
  const Control& control_;
  Inspection inspection_;
  IdVector<Vertex, bool> without_multicast_;
  std::vector<deadlock::ChannelDependency> kept_first_;
  std::optional<FoundTree> tree_;
  std::optional<double> busiest_before_;  // none until the loads are counted
  bool made_room_ = false;
};

}  // namespace ibweave::engines
