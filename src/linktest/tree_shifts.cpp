#include "linktest/tree_shifts.h"

#include <algorithm>
#include <map>
#include <utility>

#include "topology/levels.h"
#include "topology/places.h"

namespace ibweave::linktest {
namespace {

/// The leaves of a subtree.
using Pod = std::vector<const SourceGroup*>;

void send(const Fabric& fabric, const SourceGroup& from, const SourceGroup& to, std::size_t offset,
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

/// All switches, with the cables that some flow goes up by.
SwitchGraph graph_in_use(const FlowCensus& census, const topology::Levels& levels) {
  const Fabric& fabric = census.fabric();
  const auto height = [&](PortId port) { return std::pair(levels.of[Vertex(fabric.switch_at(port).index())], port); };
  IdVector<PortId, bool> idle(fabric.switch_ports().size());
  for (const PortId port : fabric.switch_ports()) {
    const PortId peer = fabric.port(port).peer;
    if (fabric.peer_switch(port).valid() && height(port) < height(peer))
      idle[port] = idle[peer] = census.use(port).flows == 0;
  }
  return {fabric, fabric.switches().to_vector(), idle};
}

/// The levels that topology finds in each island, side by side. A switch that is in no tree counts as a leaf.
topology::Levels levels_of_all_islands(const Fabric& fabric) {
  topology::Levels levels;
  for (const topology::Place& place : topology::find_places(fabric).of) {
    levels.of.add(place.level.value_or(0));
    levels.count = std::max(levels.count, place.level.value_or(0) + 1);
  }
  return levels;
}

}  // namespace

TreeShifts tree_shifts(const FlowCensus& census) {
  const Fabric& fabric = census.fabric();
  std::vector<Pod> pods;
  TreeShifts shifts{.separate = {{}}};
  for (const SourceGroup& group : census.groups()) {
    pods.push_back({&group});
    send(fabric, group, group, 1, shifts.separate.back());
  }
  const topology::Levels levels = levels_of_all_islands(fabric);
  const SwitchGraph graph = graph_in_use(census, levels);
  for (std::size_t top = 1; top < levels.count; ++top) {
    const topology::Parts part = topology::parts_between(graph, levels, 0, top);
    std::map<Vertex, std::vector<Pod>> children;
    for (const Pod& pod : pods) children[part[graph.vertex_of(pod.front()->home)]].push_back(pod);
    if (children.size() == 1) break;
    if (children.size() == pods.size()) continue;
    pods.clear();
    shifts.separate.emplace_back();
    for (const auto& [root, parts] : children) {
      shift(fabric, parts, 1, shifts.separate.back());
      Pod& pod = pods.emplace_back();
      for (const Pod& child : parts) pod.insert(pod.end(), child.begin(), child.end());
    }
  }
  shift(fabric, pods, 1, shifts.cover);
  shift(fabric, pods, 2, shifts.separate.emplace_back());
  std::ranges::reverse(shifts.separate);
  return shifts;
}

}  // namespace ibweave::linktest
