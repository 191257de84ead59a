// Which lane a packet takes on each channel. It is fixed before routing, so that lanes constrain the routes.
//
// A packet carries a state from hop to hop. Where SL2VL alone chooses lanes, that is its lane: 0 on the first channel,
// and then whatever each turn says. Where path SLs choose them, it is its SL, and each channel maps SLs to lanes.
#pragma once

#include <cstdint>
#include <functional>

#include "deadlock/turns.h"
#include "tables/lanes.h"

namespace ibweave::deadlock {

class LanePlan {
 public:
  using State = std::uint8_t;

  /// One lane.
  LanePlan() = default;
  static LanePlan by_turn(const Turns& turns, const std::function<Lane(Channel in, Channel out)>& lane_of);
  /// `sl_of` must give both directions of a pair the same SL.
  static LanePlan by_sl(const SwitchGraph& graph, const std::function<Sl(Vertex, Vertex)>& sl_of,
                        const std::function<Lane(Channel, Sl)>& lane_of);

  [[nodiscard]] std::size_t lanes() const { return lanes_; }
  [[nodiscard]] State states() const { return static_cast<State>(states_); }
  [[nodiscard]] bool uses_sls() const { return !lanes_of_sls_.empty(); }

  [[nodiscard]] State first_state(Vertex source, Vertex home) const {
    return uses_sls() ? sls_.row(home.index())[source.index()] : State{0};
  }
  /// The same for all sources; null if all are 0.
  [[nodiscard]] const State* first_states(Vertex home) const {
    return uses_sls() ? sls_.row(home.index()).data() : nullptr;
  }
  [[nodiscard]] State state_after(Turn turn, State state) const {
    return lane_after_.empty() ? state : lane_after_[turn];
  }
  [[nodiscard]] Lane lane(Channel c, State state) const {
    return uses_sls() ? lanes_of_sls_[c].lane(Sl(state)) : Lane(state);
  }

  /// Gives every switch of the graph a row for each pair of a way in and a cabled way out.
  void write_sl2vl(const Turns& turns, Sl2VlTables& tables) const;

 private:
  [[nodiscard]] LaneMap map_for(const Turns& turns, Channel in, Channel out) const;

  std::size_t lanes_ = 1;
  std::size_t states_ = 1;
  IdVector<Turn, State> lane_after_;
  IdVector<Channel, LaneMap> lanes_of_sls_;
  Matrix<State> sls_;
};

}  // namespace ibweave::deadlock
