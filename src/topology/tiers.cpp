#include "topology/tiers.h"

#include <algorithm>

#include "topology/blocks.h"
#include "topology/parts.h"

namespace ibweave::topology {
namespace {

/// Empty unless most top switches have sideways cables that join trees which are otherwise apart.
Parts find_groups(const SwitchGraph& graph, const Levels& levels) {
  const Parts group = parts_between(graph, levels, 0, levels.count - 1);
  std::size_t tops = 0;
  std::size_t joined = 0;
  for (const Vertex v : graph.vertices()) {
    if (levels.of[v] + 1 != levels.count) continue;
    bool leads_out = false;
    for (const Channel c : graph.out(v)) leads_out |= group[graph.to(c)] != group[v];
    ++tops;
    joined += leads_out ? 1U : 0U;
  }
  return 2 * joined > tops ? group : Parts();
}

}  // namespace

Tiers arrange_tiers(const SwitchGraph& graph, const Levels& levels) {
  Tiers tiers{.level = levels.of, .is_on_the_side = levels.is_on_the_side, .group = find_groups(graph, levels)};
  std::vector<Vertex> by_name = graph.vertices().to_vector();
  std::ranges::stable_sort(by_name, {}, [&](Vertex v) {
    const std::string_view name = graph.fabric().node(graph.switch_of(v)).description;
    return std::pair(name.size(), name);
  });
  tiers.members.resize(levels.count);
  tiers.above.assign(by_name.size(), {});
  tiers.below.assign(by_name.size(), {});
  for (const Vertex v : by_name) {
    if (levels.is_on_the_side[v]) continue;
    tiers.members[tiers.level[v]].push_back(v);
    for (const Channel c : graph.out(v)) {
      const Vertex parent = graph.to(c);
      std::vector<Vertex>& children = tiers.below[parent];
      if (!tiers.leads_up(v, parent) || (!children.empty() && children.back() == v)) continue;
      children.push_back(v);
      tiers.above[v].push_back(parent);
    }
  }
  for (std::size_t level = 0; level + 1 < levels.count; ++level) tiers.stages.push_back(find_blocks(tiers, level));
  return tiers;
}

}  // namespace ibweave::topology
