#include <algorithm>
#include <utility>

#include "topology/tree/level_steps.h"

namespace ibweave::topology {
namespace {

/// The cables of `v` that would join no adjacent levels if it stood at `level`.
std::size_t count_misfits(const SwitchGraph& graph, const LevelOf& level_of, Vertex v, std::size_t level) {
  std::size_t count = 0;
  for (const Channel c : graph.out(v)) {
    const std::size_t there = level_of[graph.to(c)];
    count += there + 1 == level || level + 1 == there ? 0U : 1U;
  }
  return count;
}

/// The share of its neighbours that `v` has in common with its likest switch of `level`; 0 if that is under half.
double likeness(const Neighbours& neighbours, const LevelOf& level_of, Vertex v, std::size_t level,
                Overlaps& overlaps) {
  double best = 0;
  for (const Vertex other : overlaps.count(neighbours[v], neighbours)) {
    const std::size_t most = std::max(neighbours[v].size(), neighbours[other].size());
    if (other == v || level_of[other] != level || 2 * overlaps[other] < most) continue;
    best = std::max(best, static_cast<double>(overlaps[other]) / static_cast<double>(most));
  }
  return best;
}

}  // namespace

bool refine_levels(const SwitchGraph& graph, const Neighbours& neighbours, LevelOf& level_of) {
  constexpr std::size_t kMostRounds = 4;  // a move may call for one at each further level
  const std::size_t top = std::ranges::max(level_of);
  Overlaps overlaps(level_of.size());
  const auto best_level = [&](Vertex v) {
    const auto cost = [&](std::size_t level) {
      return std::pair(count_misfits(graph, level_of, v, level), level > 0 && !graph.hosts(v).empty());
    };
    const auto fit = [&](std::size_t level) { return likeness(neighbours, level_of, v, level, overlaps); };
    std::size_t best = level_of[v];
    if (cost(best).first == 0) return best;
    for (std::size_t level = top + 1; level-- > 0;) {
      if (level != best && cost(level) <= cost(best) && (cost(level) < cost(best) || fit(level) > fit(best)))
        best = level;
    }
    return best;
  };
  for (std::size_t round = 0; round < kMostRounds; ++round) {
    const LevelOf before = level_of;
    for (const Vertex v : graph.vertices()) level_of[v] = best_level(v);
    if (level_of == before) return round > 0;
  }
  return true;
}

}  // namespace ibweave::topology
