// The channels that each switch of a tree may send by, towards one switch: those on a shortest allowed route, and any
// other way up.
//
// Two leaves that share a line card by one cable have one shortest path, and all their routes would crowd onto it. So a
// switch that must climb may take any uplink that the switch order allows. The choices are acyclic, and any one at each
// switch is safe.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "engines/tree/allowed_hops.h"

namespace ibweave::engines {

/// The rule against credit loops, with all that follows from it.
struct UpDownRule {
  const SwitchGraph& graph;
  const topology::Levels& levels;
  const SwitchOrder& order;
  const AllowedHops& allowed;

  /// Adds the choices of `v`, which is not the home. O(degree).
  void list_choices(Vertex v, Vertex home, std::vector<Channel>& choices) const;
};

/// Those of all switches, for as long as the home stays the same.
class UpDownChoices {
 public:
  explicit UpDownChoices(const UpDownRule& rule) : rule_(rule), places_(rule.graph.vertices().size()) {}

  void aim_at(Vertex home);
  /// Each switch after all that it may send to, so the home is first.
  [[nodiscard]] const std::vector<Vertex>& order() const { return order_; }
  [[nodiscard]] std::span<const Channel> of(Vertex v) const {
    return {choices_.data() + places_[v].first, choices_.data() + places_[v].second};
  }

 private:
  const UpDownRule& rule_;
  std::vector<Vertex> order_;
  IdVector<Vertex, std::pair<std::uint32_t, std::uint32_t>> places_;
  std::vector<Channel> choices_;
};

}  // namespace ibweave::engines
