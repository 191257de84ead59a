// What a Balancer does to one destination: rip its routes up, and lay them anew against the load of all the others.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "engines/search/channel_loads.h"
#include "engines/search/shift_loads.h"

namespace ibweave::engines {

/// What new routes do to the counts.
struct LoadChanges {
  std::vector<std::pair<Channel, Load>> loads;
  std::vector<ShiftLoads::Change> shifts;

  /// For one switch. A channel may be none.
  void move(Channel from, Load old_flow, Channel to, Load new_flow) {
    if (from == to && old_flow == new_flow) return;
    if (old_flow != 0 && from.valid()) loads.emplace_back(from, -old_flow);
    if (new_flow != 0 && to.valid()) loads.emplace_back(to, new_flow);
  }
};

/// Trees to the same hosts' other LIDs, which the new ones should differ from, and the surcharge for not doing so.
struct Siblings {
  std::span<const DestinationTrees> trees;  ///< for the LIDs just below, in rising order
  float surcharge = 0;

  /// Calls `charge(channel, amount)`.
  template <class Charge>
  void for_each_surcharge(const SwitchGraph& graph, const Destination& destination, Charge charge) const {
    for (std::size_t k = 0; k < trees.size(); ++k) {
      const std::size_t i = trees[k].index_of(Lid(destination.lid.index() - trees.size() + k));
      for (const Vertex v : graph.vertices()) {
        if (v == destination.home) continue;
        const Channel used = trees[k].next(i, v);
        for (const Channel c : graph.out(v)) {
          if (graph.to(c) == graph.to(used)) charge(c, surcharge * (c == used ? 1 : tuning::kParallelShare));
        }
      }
    }
  }
};

/// All that a rerouter reads. It stays as it is during a batch.
struct PassState {
  const SwitchGraph& graph;
  const Demand& demand;
  const ChannelLoads& loads;
  const ShiftLoads* shifts;  ///< null unless they are priced
  Siblings siblings;
  std::size_t passes_before;
};

/// Each is used on one thread at a time, and is given the destinations of a switch one after the other.
class Rerouter {
 public:
  virtual ~Rerouter() = default;

  /// Replaces tree `i` and adds what that does to `changes`. False, with nothing changed, if no tree was found.
  virtual bool reroute(DestinationTrees& trees, std::size_t i, LoadChanges& changes) = 0;
};

using RerouterFactory = std::function<std::unique_ptr<Rerouter>(const PassState& pass)>;

}  // namespace ibweave::engines
