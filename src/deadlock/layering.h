// Puts paths into lanes so that the turns of no lane close a cycle.
//
// Each turn has a count of its uses in each lane, and a bit mask of the lanes in which it is known to close a cycle.
// These alone place or turn away most paths. Only a turn that is new to a lane needs a search.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fabric/switch_graph.h"
#include "graph/incremental_order.h"

namespace ibweave::deadlock {

class Layering {
 public:
  /// More than any fabric has, so that a caller can tell how many it would take.
  static constexpr std::size_t kMaxLanes = 32;

  struct Turn {
    Channel in;
    Channel out;
  };

  explicit Layering(const SwitchGraph& graph);

  /// Adds all of `turns` to the lane, or none.
  bool try_add(std::span<const Turn> turns, std::size_t lane);
  /// Returns the lane that took them, or kMaxLanes.
  std::size_t add_to_lowest(std::span<const Turn> turns);
  /// A turn leaves the lane once it has been removed as often as it was added.
  void remove(std::span<const Turn> turns, std::size_t lane);
  /// Until this is called, a turn that closed a cycle is refused even if removals have opened that cycle.
  void forget_refusals();

 private:
  using LaneMask = std::uint32_t;

  struct Lane {
    IncrementalOrder graph;
    std::vector<std::uint32_t> uses;  // per turn
  };

  [[nodiscard]] std::size_t index_of(Turn turn) const { return turn_base_[turn.in] + turn.out.index(); }
  bool add_one(Turn turn, std::size_t lane);

  IdVector<Channel, std::size_t> turn_base_;
  std::vector<Lane> lanes_;
  std::vector<LaneMask> refused_;
};

}  // namespace ibweave::deadlock
