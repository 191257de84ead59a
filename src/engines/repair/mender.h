// Gives every switch a safe route to one LID, and leaves alone those that have one.
//
// Switches without a route take the cheapest that closes no credit loop. If one has none, a neighbour or two on working
// routes step aside. If that fails too, the switch takes the reserved tree, and whatever conflicts with it is mended in
// turn.
#pragma once

#include <queue>
#include <span>
#include <vector>

#include "deadlock/escape_tree.h"
#include "engines/repair/route_editor.h"
#include "support/control.h"

namespace ibweave::engines {

struct MendingRules {
  /// Whether the waits of every route that arrives are in the graph. If not, each is tested.
  bool trust_routes = true;
  /// Whether an entry stays wherever it can, even if its route has become a detour.
  bool sparing = false;
  /// What a turn costs that no route takes yet, in hops. Such turns use up room that later routes may need.
  float novelty_toll = 0;
  /// The way out of a corner, if its waits are in the graph.
  const deadlock::EscapeTree* reserved = nullptr;
};

class Mender {
 public:
  Mender(RepairState& state, const MendingRules& rules);

  /// Returns how many LIDs were mended. It stops at one for which some switch is left without a route.
  std::size_t mend(std::span<const Lid> lids, const Control& control);

 private:
  struct Offer {
    float key = 0;
    Channel channel;
    friend auto operator<=>(const Offer&, const Offer&) = default;
  };

  bool mend(Column& column);
  void retest_routes();
  std::vector<Vertex> grow();
  void find_offer(Vertex v);
  void consider(Channel c, float cost_beyond);
  [[nodiscard]] std::vector<Channel> ways_on(Vertex v) const;
  bool make_way(Vertex v, std::size_t depth);
  bool escape(Vertex v);

  RepairState& state_;
  const SwitchGraph& graph_;
  MendingRules rules_;
  float hop_price_;
  RouteEditor editor_;
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers_;
  IdVector<Vertex, float> best_key_;
  IdVector<Channel, std::uint32_t> refused_in_;  // the growth in which the channel was refused
  std::uint32_t growth_ = 0;
  IdVector<Vertex, bool> escaped_;
};

}  // namespace ibweave::engines
