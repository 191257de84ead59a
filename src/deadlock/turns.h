// Numbers the turns of a graph: the pairs of a channel into a switch and a channel out of it.
#pragma once

#include "fabric/switch_graph.h"
#include "support/assert.h"
#include "tables/lanes.h"

namespace ibweave::deadlock {

using Turn = Id<struct TurnTag>;
/// One lane of one channel.
using Buffer = Id<struct BufferTag>;

inline Buffer buffer_of(std::size_t lanes, Channel c, Lane lane) { return Buffer(c.index() * lanes + lane.index()); }

class Turns {
 public:
  explicit Turns(const SwitchGraph& graph) : graph_(&graph) {
    for (const Channel out : graph.channels()) {
      first_.add(Turn(size_));
      way_in_.add(static_cast<std::uint8_t>(graph.offset(graph.reverse(out))));
      size_ += graph.out(graph.from(out)).size();
    }
  }

  [[nodiscard]] const SwitchGraph& graph() const { return *graph_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Turn between(Channel in, Channel out) const {
    IBWEAVE_ASSERT(graph_->to(in) == graph_->from(out));
    return first_[out] + way_in_[in];
  }
  /// The turns onto `out` follow this one, in the order of the channels that leave its switch, each reversed.
  [[nodiscard]] Turn first_onto(Channel out) const { return first_[out]; }

  /// Calls `visit(turn, in, out)` for all but the turns that go back along the same cable.
  template <class Visit>
  void for_each(Visit visit) const {
    for (const Channel out : graph_->channels()) {
      for (const Channel back : graph_->out(graph_->from(out))) {
        if (back != out) visit(between(graph_->reverse(back), out), graph_->reverse(back), out);
      }
    }
  }

 private:
  const SwitchGraph* graph_;
  IdVector<Channel, Turn> first_;
  IdVector<Channel, std::uint8_t> way_in_;
  std::size_t size_ = 0;
};

}  // namespace ibweave::deadlock
