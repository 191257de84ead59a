// For every switch and destination switch, the channels on a shortest Up*/Down* route. Here "up" leads to an earlier
// switch of the SwitchOrder and "down" to a later one, whatever their levels.
//
// Any choice among these channels, made independently at each switch, is safe. That needs care, since a table cannot
// see where a packet came from: a route may go down to a switch only if all that switch's own choices go down. Such a
// switch is called down-only. All destinations are handled at once, a byte each, in four passes over the channels.
#pragma once

#include <cstdint>
#include <span>

#include "engines/tree/switch_order.h"
#include "support/matrix.h"

namespace ibweave::engines {

class AllowedHops {
 public:
  using Hops = std::uint8_t;
  using Row = std::span<const Hops>;
  static constexpr Hops kFar = 255;
  /// Rows are filled up to a multiple of this with columns that mean nothing, so that vector loops have no remainder.
  static constexpr std::size_t kStrip = 64;

  /// `destinations` lists every vertex once, and gives the columns their order.
  AllowedHops(const SwitchGraph& graph, const SwitchOrder& order, std::span<const Vertex> destinations);

  /// False if some route is too long for a byte, in which case nothing here may be used.
  [[nodiscard]] bool complete() const { return complete_; }
  [[nodiscard]] std::size_t column(Vertex destination) const { return column_[destination]; }

  [[nodiscard]] Row hops(Vertex v) const { return hops_.row(v.index()); }
  /// The same for a down-only switch, and kFar for any other.
  [[nodiscard]] Row down_only_hops(Vertex v) const { return down_only_.row(v.index()); }
  [[nodiscard]] bool is_down_only(Vertex v, std::size_t column) const { return down_only_hops(v)[column] != kFar; }
  [[nodiscard]] bool leads_down(Channel c) const { return leads_down_[c] != 0; }

  /// Whether a channel is allowed, from the values at its near and far end.
  static bool allows(bool down, Hops near, Hops near_down_only, Hops far, Hops far_down_only) {
    return down ? far_down_only == static_cast<Hops>(near - 1) && near != 0
                : far == static_cast<Hops>(near - 1) && near_down_only == kFar;
  }
  [[nodiscard]] bool allows(Vertex v, Channel c, std::size_t column) const {
    const Vertex next = graph_.to(c);
    return allows(leads_down(c), hops(v)[column], down_only_hops(v)[column], hops(next)[column],
                  down_only_hops(next)[column]);
  }

 private:
  class Block;

  const SwitchGraph& graph_;
  IdVector<Vertex, std::size_t> column_;
  IdVector<Channel, std::uint8_t> leads_down_;
  Matrix<Hops> hops_;
  Matrix<Hops> down_only_;
  bool complete_ = true;
};

}  // namespace ibweave::engines
