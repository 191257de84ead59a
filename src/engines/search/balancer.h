// Rip up and reroute: improves a set of trees, pass by pass, as PathFinder (McMurchie and Ebeling) does a chip's wires.
//
// A pass regrows every tree once and costs trees x channels. Trees are regrown in batches against the same loads; the
// batches depend on the fabric alone, so the result does not depend on the threads.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "engines/search/channel_loads.h"
#include "engines/search/demand.h"
#include "engines/search/rerouter.h"
#include "support/control.h"

namespace ibweave::engines {

/// Which of the destination switches a pass takes: one in `of`, by turns.
struct Portion {
  std::size_t turn = 0;
  std::size_t of = 1;
};

class Balancer {
 public:
  /// `trees` lists the destinations switch by switch. Those that have a tree already start from it.
  /// If they are a sample of the hosts, `share` says how large a one.
  Balancer(const SwitchGraph& graph, const Demand& demand, DestinationTrees trees, double share = 1);

  /// From now on, rerouters are told the flows in the shifts of these hosts. All trees must be there.
  void count_shifts(std::span<const EndpointId> ranks) { shifts_.emplace(*graph_, ranks, trees_); }

  /// False if some tree could not be grown; it then stays as it was.
  bool pass(const RerouterFactory& make_rerouter, const Control& control, const Siblings& siblings = {},
            Portion portion = {});
  /// Makes up to `most` passes, until one moves less than the share `settled` of all load. Returns their number.
  std::size_t settle(const RerouterFactory& make_rerouter, std::size_t most, double settled, const Control& control);

  [[nodiscard]] const DestinationTrees& trees() const { return trees_; }
  [[nodiscard]] DestinationTrees take_trees() && { return std::move(trees_); }
  [[nodiscard]] const ChannelLoads& loads() const { return loads_; }

 private:
  void count_loads();
  /// Empties `changes`, and returns the load that they moved.
  Load apply(LoadChanges& changes);
  [[nodiscard]] std::vector<std::vector<std::size_t>> deal_queues(Portion portion);

  const SwitchGraph* graph_;
  const Demand* demand_;
  DestinationTrees trees_;
  ChannelLoads loads_;
  std::optional<ShiftLoads> shifts_;
  std::size_t passes_ = 0;
  double movement_ = 1;  // the share of all load that the last pass moved
};

/// Given the first LIDs' trees of the first class, routes the other classes and every host's further LIDs, and writes
/// all of them. `tables` must hold allowed routes for these LIDs, to start from.
void write_host_routes(const SwitchGraph& graph, const Demand& demand, DestinationTrees first,
                       const RerouterFactory& make_rerouter, std::size_t passes, const Control& control,
                       ForwardingTables& tables);

}  // namespace ibweave::engines
