#include "linktest/tree_shifts.h"

#include <algorithm>
#include <map>
#include <utility>

#include "fabric/switch_graph.h"
#include "support/disjoint_sets.h"

namespace ibweave {
namespace {

constexpr std::uint32_t kMostLevels = 6;

/// The leaves of a subtree.
using Pod = std::vector<const HostGroup*>;

void send(const Fabric& fabric, const HostGroup& from, const HostGroup& to, std::size_t offset,
          std::vector<Flow>& flows) {
  for (std::size_t i = 0; i < std::min(from.hosts.size(), to.hosts.size()); ++i) {
    const EndpointId receiver = to.hosts[(i + offset) % to.hosts.size()];
    if (receiver != from.hosts[i]) flows.push_back({from.hosts[i], fabric.endpoint(receiver).lid});
  }
}

void shift(const Fabric& fabric, const std::vector<Pod>& pods, std::size_t distance, std::vector<Flow>& flows) {
  if (pods.size() < 2) return;
  for (std::size_t pod = 0; pod < pods.size(); ++pod) {
    const Pod& next = pods[(pod + std::min(distance, pods.size() - 1)) % pods.size()];
    for (std::size_t leaf = 0; leaf < std::min(pods[pod].size(), next.size()); ++leaf) {
      send(fabric, *pods[pod][leaf], *next[leaf], distance - 1, flows);
    }
  }
}

}  // namespace

TreeShifts tree_shifts(const Survey& survey) {
  const Fabric& fabric = survey.fabric();
  const SwitchGraph graph(fabric);
  std::vector<Vertex> homes;
  std::vector<Pod> pods;
  TreeShifts shifts{.separate = {{}}};
  for (const HostGroup& group : survey.groups()) {
    homes.emplace_back(group.home.index());
    pods.push_back({&group});
    send(fabric, group, group, 1, shifts.separate.back());
  }
  const IdVector<Vertex, std::uint32_t> level = hops_from(graph, homes);
  DisjointSets<Vertex> joined(level.size());
  for (std::uint32_t top = 1; top < kMostLevels; ++top) {
    for (const Channel c : graph.channels()) {
      const bool below = level[graph.from(c)] <= top && level[graph.to(c)] <= top;
      if (below && survey.use(graph.port(c)).flows > 0) joined.unite(graph.from(c), graph.to(c));
    }
    std::map<Vertex, std::vector<Pod>> children;
    for (const Pod& pod : pods) children[joined.find(Vertex(pod.front()->home.index()))].push_back(pod);
    if (children.size() == 1) break;
    if (children.size() == pods.size()) continue;
    pods.clear();
    shifts.separate.emplace_back();
    for (const auto& [root, parts] : children) {
      shift(fabric, parts, 1, shifts.separate.back());
      Pod& pod = pods.emplace_back();
      for (const Pod& part : parts) pod.insert(pod.end(), part.begin(), part.end());
    }
  }
  shift(fabric, pods, 1, shifts.cover);
  shift(fabric, pods, 2, shifts.separate.emplace_back());
  std::ranges::reverse(shifts.separate);
  return shifts;
}

}  // namespace ibweave
