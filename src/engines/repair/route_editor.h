// Changes the routes to one LID, an entry at a time, and only in ways that keep the dependency graph acyclic.
#pragma once

#include <span>

#include "engines/repair/repair_state.h"

namespace ibweave::engines {

class RouteEditor {
 public:
  explicit RouteEditor(RepairState& state);

  /// Switches whose route does not arrive start without one. `tree` must be as the tables have it, and is left in any
  /// state.
  void open(CountedTree& tree);
  /// Puts the changes into the tables and the loads. Every switch must have a route.
  void close();

  [[nodiscard]] const CountedTree& before() const { return before_; }
  [[nodiscard]] Vertex home() const { return before_.home; }
  /// None for a switch without a route, and at the home.
  [[nodiscard]] Channel next(Vertex v) const { return next_[v]; }
  [[nodiscard]] bool has_route(Vertex v) const { return v == home() || next(v).valid(); }
  /// What a hop from `v` over `c` costs this destination.
  [[nodiscard]] float price(Vertex v, Channel c) const { return hop_cost_ + before_.price(state_.loads, v, c); }
  [[nodiscard]] float cost_from(Vertex v) const;

  /// Sends the near end of `c`, with all that send through it, over `c`. The far end must have a route. False, with
  /// nothing changed, if that would make a loop of either kind.
  bool try_set(Channel c);
  /// The same for all channels of a path, or none.
  bool try_set_path(std::span<const Channel> path);
  /// Unchecked. With none, the switch loses its route, and so must those that send through it.
  void set(Vertex v, Channel c) { next_[v] = c; }

 private:
  void send(Vertex v, Load flow);
  bool add_turns_at(Vertex v);
  bool add_ways_through(Vertex v);

  RepairState& state_;
  const SwitchGraph& graph_;
  float hop_cost_;
  CountedTree before_;
  IdVector<Vertex, Channel> next_;
};

}  // namespace ibweave::engines
