// Grows trees along the shortest allowed routes of a tree, or by any other way up.
//
// Two leaves that share a line card by one cable have one shortest path, and all their routes would crowd onto it. So a
// switch that must climb may take any uplink that the switch order allows.
//
// What is allowed does not depend on the choices made, and is acyclic. So this needs no Dijkstra: one pass in
// topological order does, in O(channels) and several times faster, over a list of channels that the hosts of one switch
// share.
#pragma once

#include <vector>

#include "engines/search/tree_search.h"
#include "engines/tree/allowed_hops.h"

namespace ibweave::engines {

class UpDownSearch final : public TreeSearch {
 public:
  UpDownSearch(const SwitchGraph& graph, const topology::Levels& levels, const SwitchOrder& order,
               const AllowedHops& allowed)
      : graph_(graph),
        levels_(levels),
        switch_order_(order.vertices),
        allowed_(allowed),
        hops_(graph.vertices().size()),
        down_only_(graph.vertices().size()),
        cost_(graph.vertices().size()) {}

  bool grow(const Prices& prices, const IdVector<Vertex, Channel>& pinned, DestinationTree& tree) override;

 private:
  struct Choice {
    Channel channel;
    Vertex to;
  };

  void aim_at(Vertex home);
  /// Writes the choices of `v` from place `first` on, and returns where they end.
  std::uint32_t list_choices(Vertex v, std::uint32_t first, std::size_t home_level);

  const SwitchGraph& graph_;
  const topology::Levels& levels_;
  const std::vector<Vertex>& switch_order_;
  const AllowedHops& allowed_;
  IdVector<Vertex, AllowedHops::Hops> hops_;  // these two to the present destination
  IdVector<Vertex, AllowedHops::Hops> down_only_;
  std::vector<Vertex> order_;
  std::vector<std::uint32_t> first_choice_;  // by place in the order
  std::vector<Choice> choices_;
  IdVector<Vertex, float> cost_;
};

}  // namespace ibweave::engines
