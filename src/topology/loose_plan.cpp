// Compares a loosely cabled level with what it was meant to be. There is no pattern to break, so no cable is stray. But
// the switches have equally many uplinks, and one that lacks some may have a twin that shows which.
#include <algorithm>
#include <iterator>
#include <set>

#include "support/votes.h"
#include "topology/miswiring.h"

namespace ibweave::topology {
namespace {

/// Once for each cable, in rising order.
std::vector<Vertex> uplink_ends(const SwitchGraph& graph, const Tiers& tiers, Vertex v) {
  std::vector<Vertex> ends;
  for (const Channel c : graph.out(v)) {
    if (tiers.leads_up(v, graph.to(c))) ends.push_back(graph.to(c));
  }
  std::ranges::sort(ends);
  return ends;
}

}  // namespace

void compare_loose_level(const SwitchGraph& graph, const Tiers& tiers, std::size_t level, Miswiring& wiring) {
  IdVector<Vertex, std::vector<Vertex>> ends(graph.vertices().size());
  Votes<std::size_t> uplinks;
  for (const Vertex v : tiers.members[level]) uplinks.add((ends[v] = uplink_ends(graph, tiers, v)).size());
  if (!uplinks.agree(1, 2)) return;
  const std::size_t usual = uplinks.winner();
  Overlaps overlaps(graph.vertices().size());
  for (const Vertex v : tiers.members[level]) {
    // A switch that lacks more has another job.
    if (ends[v].size() >= usual || usual - ends[v].size() > std::max<std::size_t>(1, usual / 4)) continue;
    std::set<std::vector<Vertex>> wholes;
    for (const Vertex twin : overlaps.count(tiers.above[v], tiers.below)) {
      if (ends[twin].size() == usual && std::ranges::includes(ends[twin], ends[v])) wholes.insert(ends[twin]);
    }
    std::vector<Vertex> lacking;
    if (wholes.size() == 1) std::ranges::set_difference(*wholes.begin(), ends[v], std::back_inserter(lacking));
    for (const Vertex upper : lacking) wiring.gaps.push_back({v, upper});
    if (lacking.empty()) wiring.gaps.push_back({v, Vertex(), true});
  }
}

}  // namespace ibweave::topology
