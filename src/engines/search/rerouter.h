// Rips up one destination's tree and regrows it against the load of all the others.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "engines/search/channel_loads.h"
#include "engines/search/demand.h"
#include "engines/search/tree_search.h"

namespace ibweave::engines {

using LoadChanges = std::vector<std::pair<Channel, Load>>;

/// What holds for every tree of a pass.
struct RerouteRules {
  /// Whether a tree that would take a channel over its limit is split up.
  bool respect_limits = false;
  /// Trees to the same hosts' other LIDs, which the new ones should differ from, and the surcharge for not doing so.
  std::span<const DestinationTrees> siblings;
  float sibling_surcharge = 0;
};

/// One thread's scratch space. It only reads the loads, so that several can work at once.
class Rerouter {
 public:
  Rerouter(const SwitchGraph& graph, const Demand& demand, const ChannelLoads& loads);

  /// Must be called after the loads have changed, with a number that tells their states apart.
  void refresh(std::size_t version);
  /// Replaces tree `i` and lists what that does to the loads. False, with nothing changed, if no tree was found.
  bool reroute(DestinationTrees& trees, std::size_t i, TreeSearch& search, const RerouteRules& rules,
               LoadChanges& changes);

 private:
  void set_price(Channel c, float price);
  void discount_own_load();
  void surcharge_siblings(const Destination& destination, const RerouteRules& rules);
  [[nodiscard]] Load load_of_others(Vertex v, Channel c) const {
    return loads_[c] - (old_.next[v] == c ? old_flow_[v] : 0);
  }
  void measure_new_tree();
  [[nodiscard]] bool exceeds_a_limit() const;
  void split_up(TreeSearch& search);
  void admit(Vertex source);

  const SwitchGraph& graph_;
  const Demand& demand_;
  const ChannelLoads& loads_;
  std::size_t version_ = SIZE_MAX;
  Prices prices_;
  std::vector<Channel> repriced_;

  IdVector<Vertex, Load> sent_;
  DestinationTree old_;
  IdVector<Vertex, Load> old_flow_;
  DestinationTree new_;
  IdVector<Vertex, Load> new_flow_;

  DestinationTree attempt_;
  IdVector<Vertex, Channel> pinned_;
  IdVector<Vertex, Load> admitted_;  // flow over the pinned channel
  std::vector<Vertex> waiting_;
  IdVector<Channel, std::uint8_t> full_;  // the round in which the channel filled up
  std::uint8_t round_ = 0;
};

}  // namespace ibweave::engines
