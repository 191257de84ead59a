// Changes the routes to one LID, an entry at a time, and only in ways that keep the wait graph free of cycles.
#pragma once

#include <vector>

#include "engines/repair/column.h"
#include "engines/repair/lane_model.h"
#include "engines/search/channel_loads.h"

namespace ibweave::engines {

/// What all the steps of a repair share.
struct RepairState {
  const ChannelIndex& index;
  const LaneModel& lanes;
  const ForwardingTables& previous;
  ForwardingTables& tables;
  WaitGraph& waits;
  ChannelLoads loads;
  /// Whether every mixture of old and new entries must be safe too. Only in one lane, with all old waits in the graph.
  bool hitless = false;
};

class RouteEditor {
 public:
  /// Added to the price of every hop, in mean prices. It keeps routes short even where links are idle.
  static constexpr float kToll = 0.5F;

  explicit RouteEditor(RepairState& state);

  /// Switches whose route does not arrive start without one.
  /// `column` must be as the tables have it, and is left in any state.
  void open(Column& column);
  /// Puts the changes into the tables and the loads.
  void close();

  [[nodiscard]] const Column& before() const { return before_; }
  [[nodiscard]] Vertex home() const { return before_.home; }
  /// None for a switch without a route, and at the home.
  [[nodiscard]] Channel next(Vertex v) const { return next_[v]; }
  [[nodiscard]] bool has_route(Vertex v) const { return v == home() || next(v).valid(); }
  /// What a hop over `c` costs this destination.
  [[nodiscard]] float price(Channel c) const { return toll_ + before_.price(graph_, state_.loads, c); }
  [[nodiscard]] float cost_from(Vertex v) const;

  /// Sends `v`, with all that send through it, over `c`. The far end must have a route. False, with nothing changed, if
  /// that would make a loop of either kind.
  bool try_set(Vertex v, Channel c);
  /// Unchecked. With none, the switch loses its route, and so must those that send through it.
  void set(Vertex v, Channel c) { next_[v] = c; }

 private:
  void send(Vertex v, Load flow);
  bool add_waits(Vertex v);
  bool add_mixed_waits(Vertex v);
  [[nodiscard]] Channel old_next(Vertex v) const;

  RepairState& state_;
  const SwitchGraph& graph_;
  float toll_;
  Column before_;
  IdVector<Vertex, Channel> next_;
};

}  // namespace ibweave::engines
