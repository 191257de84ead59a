// Grows trees along the shortest allowed routes of a tree.
//
// What is allowed does not depend on the choices made, so no priority queue is needed: one sweep outwards from the
// destination does, over a list of channels that the hosts of one switch share.
#pragma once

#include <vector>

#include "engines/balance/grower.h"
#include "engines/tree/allowed_hops.h"

namespace ibweave {

class ShortestGrower final : public Grower {
 public:
  ShortestGrower(const SwitchGraph& graph, const AllowedHops& allowed)
      : graph_(graph), allowed_(allowed), cost_(graph.vertices().size()) {}

  bool grow(Vertex home, const Prices& prices, const IdVector<Vertex, Channel>& pinned, RouteTree& tree) override;

 private:
  struct Choice {
    Channel channel;
    Vertex to;
  };

  void aim_at(Vertex home);

  const SwitchGraph& graph_;
  const AllowedHops& allowed_;
  std::vector<Vertex> order_;
  std::vector<std::uint32_t> first_choice_;  // by place in the order
  std::vector<Choice> choices_;
  IdVector<Vertex, float> cost_;
};

}  // namespace ibweave
