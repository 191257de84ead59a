#include <algorithm>
#include <vector>

#include "topology/tree/level_steps.h"

namespace ibweave::topology {
namespace {

/// The sum of the neighbours' signs, one for each cable.
int pull_on(const SwitchGraph& graph, const Parity& sign, Vertex v) {
  int sum = 0;
  for (const Channel c : graph.out(v)) sum += sign[graph.to(c)];
  return sum;
}

/// Outwards from `start`, each switch opposes most of its neighbours. Later rounds put right what a stray cable did.
Parity spread_from(const SwitchGraph& graph, Vertex start) {
  constexpr std::size_t kMostRounds = 4;
  const IdVector<Vertex, std::uint32_t> hops = hops_from(graph, std::span(&start, 1));
  std::vector<Vertex> outwards = graph.vertices().to_vector();
  std::ranges::stable_sort(outwards, {}, [&](Vertex v) { return hops[v]; });
  Parity sign(graph.vertices().size());
  Parity before;
  for (std::size_t round = 0; round < kMostRounds && before != sign; ++round) {
    before = sign;
    for (const Vertex v : outwards) {
      const int pull = pull_on(graph, sign, v);
      if (pull != 0 || sign[v] == 0) sign[v] = pull > 0 ? -1 : 1;
    }
  }
  return sign;
}

std::size_t count_clashes(const SwitchGraph& graph, const Parity& sign) {
  std::size_t channels = 0;
  for (const Channel c : graph.channels()) channels += sign[graph.from(c)] == sign[graph.to(c)] ? 1U : 0U;
  return channels;
}

}  // namespace

// A stray cable close to the start can turn a whole pod round, so several starts are tried.
std::optional<Parity> find_parity(const SwitchGraph& graph) {
  constexpr std::size_t kStarts = 8;
  const std::size_t vertices = graph.vertices().size();
  Parity best;
  std::size_t fewest = SIZE_MAX;
  for (std::size_t start = 0; start < vertices && fewest > 0; start += 1 + vertices / kStarts) {
    Parity sign = spread_from(graph, Vertex(start));
    const std::size_t clashes = count_clashes(graph, sign);
    if (clashes >= fewest) continue;
    fewest = clashes;
    best = std::move(sign);
  }
  if (fewest > graph.channels().size() / 8) return std::nullopt;
  return best;
}

}  // namespace ibweave::topology
