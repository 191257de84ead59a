#include "topology/settle.h"

#include <algorithm>
#include <utility>

namespace ibweave::topology {
namespace {

class Settler {
 public:
  Settler(const SwitchGraph& graph, const Neighbours& neighbours, LevelOf& level_of)
      : graph_(graph),
        neighbours_(neighbours),
        level_of_(level_of),
        top_(std::ranges::max(level_of)),
        overlaps_(level_of.size()) {}

  /// False if no switch moved.
  bool make_round() {
    bool moved = false;
    for (const Vertex v : graph_.vertices()) {
      const std::size_t best = best_level(v);
      moved |= std::exchange(level_of_[v], best) != best;
    }
    return moved;
  }

 private:
  /// The cables of `v` that would join no adjacent levels if it stood at `level`.
  [[nodiscard]] std::size_t misfits(Vertex v, std::size_t level) const {
    std::size_t count = 0;
    for (const Channel c : graph_.out(v)) {
      const std::size_t there = level_of_[graph_.to(c)];
      count += there + 1 == level || level + 1 == there ? 0U : 1U;
    }
    return count;
  }

  /// The share of its neighbours that `v` has in common with its likest switch of `level`; 0 if that is under half.
  double likeness(Vertex v, std::size_t level) {
    double best = 0;
    for (const Vertex other : overlaps_.count(neighbours_[v], neighbours_)) {
      const std::size_t most = std::max(neighbours_[v].size(), neighbours_[other].size());
      if (other == v || level_of_[other] != level || 2 * overlaps_[other] < most) continue;
      best = std::max(best, static_cast<double>(overlaps_[other]) / static_cast<double>(most));
    }
    return best;
  }

  std::size_t best_level(Vertex v) {
    std::size_t best = level_of_[v];
    if (misfits(v, best) == 0) return best;
    const auto cost = [&](std::size_t level) {
      return std::pair(misfits(v, level), level > 0 && !graph_.hosts(v).empty());
    };
    for (std::size_t level = top_ + 1; level-- > 0;) {
      if (level == best || cost(level) > cost(best)) continue;
      if (cost(level) < cost(best) || likeness(v, level) > likeness(v, best)) best = level;
    }
    return best;
  }

  const SwitchGraph& graph_;
  const Neighbours& neighbours_;
  LevelOf& level_of_;
  std::size_t top_;
  Overlaps overlaps_;
};

}  // namespace

bool settle(const SwitchGraph& graph, const Neighbours& neighbours, LevelOf& level_of) {
  constexpr std::size_t kMostRounds = 4;
  Settler settler(graph, neighbours, level_of);
  std::size_t rounds = 0;
  while (rounds < kMostRounds && settler.make_round()) ++rounds;
  return rounds > 0;
}

}  // namespace ibweave::topology
