// Rips up one destination's tree and regrows it as a whole, by a search against the load of all the others.
#pragma once

#include <vector>

#include "engines/general/tree_search.h"
#include "engines/search/rerouter.h"

namespace ibweave::engines {

/// Whether a tree that would take a channel over its limit is split up.
enum class Limits : std::uint8_t {
  kIgnored,
  kRespected,
  kRestored  ///< the same, but only a tree that is heavy on such a channel is regrown at all
};

class Regrower final : public Rerouter {
 public:
  Regrower(const PassState& pass, std::unique_ptr<TreeSearch> search, Limits limits);

  bool reroute(DestinationTrees& trees, std::size_t i, LoadChanges& changes) override;

 private:
  void discount_own_load();
  [[nodiscard]] Load load_of_others(Vertex v, Channel c) const {
    return loads_[c] - (old_.next[v] == c ? old_flow_[v] : 0);
  }
  void measure_new_tree();
  [[nodiscard]] bool exceeds_a_limit(const DestinationTree& tree, const IdVector<Vertex, Load>& flow) const;
  void split_up();
  void admit(Vertex source);

  const SwitchGraph& graph_;
  const Demand& demand_;
  const ChannelLoads& loads_;
  Siblings siblings_;
  std::unique_ptr<TreeSearch> search_;
  Limits limits_;
  Prices prices_;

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
