#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "support/assert.h"
#include "support/votes.h"
#include "topology/miswiring.h"

namespace ibweave::topology {
namespace {

using Counts = std::function<bool(Channel)>;
using Excess = std::map<Vertex, int>;

/// How many cables more than their peers the exceptions have. Empty if the peers do not agree.
Excess find_exceptions(const SwitchGraph& graph, std::span<const Vertex> peers, const Counts& counts) {
  Excess excess;
  Votes<int> degrees;
  for (const Vertex v : peers) {
    int& degree = excess[v];
    for (const Channel c : graph.out(v)) degree += counts(c) ? 1 : 0;
    degrees.add(degree);
  }
  if (!degrees.agree(3, 4) && degrees.count(degrees.winner()) + 1 < peers.size()) return {};
  for (auto& [v, degree] : excess) degree -= degrees.winner();
  // A switch that differs by more has another job.
  const int most = std::max(1, degrees.winner() / 4);
  std::erase_if(excess, [&](const auto& entry) { return entry.second == 0 || std::abs(entry.second) > most; });
  return excess;
}

std::vector<Vertex> having(const Excess& excess, int sign) {
  std::vector<Vertex> found;
  for (const auto& [v, cables] : excess) {
    if (cables * sign > 0) found.push_back(v);
  }
  return found;
}

/// Two switches of one clique, such as a dragonfly's group, that have no cable between them.
bool belong_together(const SwitchGraph& graph, Vertex a, Vertex b, const Counts& counts) {
  std::set<Vertex> neighbours;
  for (const Channel c : graph.out(a)) {
    if (counts(c)) neighbours.insert(graph.to(c));
  }
  std::size_t shared = 0;
  for (const Channel c : graph.out(b)) shared += counts(c) && neighbours.contains(graph.to(c)) ? 1U : 0U;
  return a != b && !neighbours.contains(b) && shared >= 2 && 3 * shared >= neighbours.size();
}

void pair_within_one_set(const SwitchGraph& graph, Excess excess, const Counts& counts, Miswiring& wiring) {
  const std::vector<Vertex> all_short = having(excess, -1);
  std::vector<CableGap> pairs;
  for (const Vertex a : all_short) {
    for (const Vertex b : all_short) {
      if (a >= b || excess[a] == 0 || excess[b] == 0 || !belong_together(graph, a, b, counts)) continue;
      pairs.push_back({a, b});
      ++excess[a];
      ++excess[b];
    }
  }
  std::vector<Vertex> short_ones = having(excess, -1);
  // A lone pair among many that found no partner is chance.
  if (pairs.size() == 1 && short_ones.size() > 2) {
    pairs.clear();
    short_ones = all_short;
  }
  wiring.gaps.insert(wiring.gaps.end(), pairs.begin(), pairs.end());
  if (short_ones.size() == 2 && excess[short_ones[0]] == excess[short_ones[1]]) {
    for (int i = excess[short_ones[0]]; i < 0; ++i) wiring.gaps.push_back({short_ones[0], short_ones[1]});
  } else {
    for (const Vertex v : short_ones) wiring.gaps.push_back({v, Vertex(), true});
  }
}

/// Only where one side has a single exception is it known who lacks whom.
void pair_across(const Excess& near, const Excess& far, Miswiring& wiring) {
  const std::vector<Vertex> lower = having(near, -1);
  const std::vector<Vertex> upper = having(far, -1);
  if (lower.size() != 1 || upper.size() != 1 || near.at(lower[0]) != far.at(upper[0])) return;
  for (int i = near.at(lower[0]); i < 0; ++i) wiring.gaps.push_back({lower[0], upper[0]});
}

}  // namespace

void compare_degrees(const SwitchGraph& graph, std::span<const Vertex> near, std::span<const Vertex> far,
                     const Counts& counts, const PortConventions& conventions, Miswiring& wiring) {
  IBWEAVE_ASSERT(near.data() == far.data() ? near.size() == far.size()
                                           : std::ranges::find_first_of(near, far) == near.end());
  const Excess at_near = find_exceptions(graph, near, counts);
  const Excess at_far = find_exceptions(graph, far, counts);
  const bool one_set = near.data() == far.data();
  const std::vector<Vertex> over_near = having(at_near, 1);
  const std::vector<Vertex> over_far = having(at_far, 1);
  if (over_near.size() == (one_set ? 2 : 1) && over_far.size() == over_near.size()) {
    for (const Channel c : conventions.oddest_cables(over_near.front(), over_far.back(), 1))
      wiring.surplus.push_back(c);
  }
  one_set ? pair_within_one_set(graph, at_near, counts, wiring) : pair_across(at_near, at_far, wiring);
}

}  // namespace ibweave::topology
