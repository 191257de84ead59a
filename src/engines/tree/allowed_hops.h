// For every switch and destination switch, the channels on a shortest route that the switch order allows.
//
// Any choice among them, made independently at each switch, is safe. That needs care, since a table cannot see where a
// packet came from: a switch may be entered from an earlier one only if all its own choices lead on to later ones. Such
// a switch is called committed. All destinations are handled at once, a byte each, in four sweeps over the channels.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engines/tree/switch_order.h"
#include "support/matrix.h"

namespace ibweave::engines {

class AllowedHops {
 public:
  using Hops = std::uint8_t;
  using Row = std::span<const Hops>;
  static constexpr Hops kFar = 255;

  /// `destinations` lists every vertex once, and gives the columns their order.
  AllowedHops(const SwitchGraph& graph, const SwitchOrder& order, std::span<const Vertex> destinations);

  /// False if some route is too long for a byte, in which case nothing here may be used.
  [[nodiscard]] bool complete() const { return complete_; }
  [[nodiscard]] std::size_t column(Vertex destination) const { return column_[destination]; }

  [[nodiscard]] Row hops(Vertex v) const { return hops_.row(v.index()); }
  /// The same for a committed switch, and kFar for any other.
  [[nodiscard]] Row committed_hops(Vertex v) const { return committed_.row(v.index()); }
  [[nodiscard]] bool leads_later(Channel c) const { return leads_later_[c] != 0; }

  /// Whether a channel is allowed, from the values at its near and far end.
  static bool allows(bool later, Hops near, Hops near_committed, Hops far, Hops far_committed) {
    return later ? far_committed == static_cast<Hops>(near - 1) && near != 0
                 : far == static_cast<Hops>(near - 1) && near_committed == kFar;
  }
  [[nodiscard]] bool allows(Vertex v, Channel c, std::size_t column) const {
    const Vertex next = graph_.to(c);
    return allows(leads_later(c), hops(v)[column], committed_hops(v)[column], hops(next)[column],
                  committed_hops(next)[column]);
  }

 private:
  class Block;

  const SwitchGraph& graph_;
  IdVector<Vertex, std::size_t> column_;
  IdVector<Channel, std::uint8_t> leads_later_;
  Matrix<Hops> hops_;
  Matrix<Hops> committed_;
  bool complete_ = true;
};

}  // namespace ibweave::engines
