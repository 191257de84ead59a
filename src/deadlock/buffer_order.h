// An order of the buffers, one for each channel and lane. Routes that only ever move to later buffers cannot form a
// credit loop, so the order stands for a whole acyclic channel dependency graph. Where routes may all change, that
// serves better than a ChannelDependencyGraph: it holds the turns that nobody takes yet, and threads can share it.
//
// The best order for some traffic leaves the least of it going backwards. That is the minimum feedback arc set problem,
// solved here roughly: a greedy start, then each buffer in turn moves to its best place (sifting).
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "deadlock/turns.h"
#include "support/random.h"

namespace ibweave::deadlock {

/// So much traffic waits in `from` for room in `to`.
struct WeightedDependency {
  /// The weight of one that the order must respect. These must not form a cycle.
  static constexpr std::int64_t kEssential = std::int64_t{1} << 48;
  /// Above all traffic.
  static constexpr std::int64_t kNearlyEssential = kEssential >> 8;

  Buffer from;
  Buffer to;
  std::int64_t weight = 0;
};

class BufferOrder {
 public:
  using Rank = std::uint64_t;

  explicit BufferOrder(IdVector<Buffer, Rank> ranks) : ranks_(std::move(ranks)) {}

  /// Takes the dependencies by falling weight, and respects each that closes no cycle with those before it. One that
  /// would move more than `patience` buffers is passed over, which makes dense graphs affordable.
  void rebuild(std::vector<WeightedDependency> dependencies, std::size_t patience);
  /// Never adds to the weight that goes backwards.
  void improve(std::span<const WeightedDependency> dependencies, std::size_t passes);

  [[nodiscard]] bool allows(Buffer from, Buffer to) const { return ranks_[from] < ranks_[to]; }

 private:
  void spread_ranks();

  IdVector<Buffer, Rank> ranks_;
  Random random_{1};
};

}  // namespace ibweave::deadlock
