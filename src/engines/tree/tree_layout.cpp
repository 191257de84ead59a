#include "engines/tree/tree_layout.h"

#include <algorithm>
#include <map>
#include <set>

#include "engines/tuning.h"
#include "topology/levels.h"

namespace ibweave::engines {
namespace {

std::vector<Vertex> sort_by_pod(const SwitchGraph& graph, const topology::Levels& levels) {
  std::vector<Vertex> order = graph.vertices().to_vector();
  for (std::size_t high = 1; high < levels.count; ++high) {
    const topology::Parts pod = topology::parts_between(graph, levels, 0, high);
    std::ranges::stable_sort(order, {}, [&](Vertex v) { return pod[v]; });
  }
  std::ranges::stable_sort(order, {}, [&](Vertex v) { return std::pair(graph.hosts(v).empty(), levels.of[v]); });
  return order;
}

/// Numbers the switches of `level` within each block, the switches that serve the same ones below. Where they lie in
/// different planes, a plane has the same number in every block, also if a block has lost its switch of that plane.
void number_slots(const SwitchGraph& graph, const topology::Levels& levels, std::size_t level,
                  const topology::Parts& wider_plane, const topology::Parts& plane, TreeLayout& layout) {
  const topology::Parts block = topology::parts_between(graph, levels, level - 1, level);
  std::map<Vertex, std::vector<Vertex>> members;
  std::map<Vertex, std::set<Vertex>> planes_within;
  for (const Vertex v : graph.vertices()) {
    if (levels.of[v] != level) continue;
    members[block[v]].push_back(v);
    planes_within[wider_plane[v]].insert(plane[v]);
  }
  std::map<Vertex, std::size_t> slots;
  for (auto& [id, switches] : members) {
    const auto plane_of = [&](Vertex v) { return plane[v]; };
    std::ranges::stable_sort(switches, {}, plane_of);
    const std::set<Vertex>& planes = planes_within[wider_plane[switches.front()]];
    const bool by_plane =
        std::ranges::adjacent_find(switches, {}, plane_of) == switches.end() && planes.size() <= 2 * switches.size();
    for (std::size_t i = 0; i < switches.size(); ++i) {
      layout.slot[switches[i]] =
          by_plane ? static_cast<std::size_t>(std::distance(planes.begin(), planes.find(plane[switches[i]]))) : i;
    }
    slots[id] = by_plane ? planes.size() : switches.size();
  }
  std::vector<std::size_t> counts;
  for (const Vertex v : graph.vertices()) {
    if (levels.of[v] == level - 1) counts.push_back(layout.slots_above[v] = slots[block[v]]);
  }
  std::ranges::sort(counts);
  const std::size_t typical = counts.empty() ? 1 : std::max<std::size_t>(1, counts[counts.size() / 2]);
  layout.stride.push_back(std::min(layout.stride.back() * typical, kMaxUnicastLid));
}

void number_hosts(const SwitchGraph& graph, std::span<const EndpointId> hosts, bool keep_phase, TreeLayout& layout) {
  IdVector<Vertex, std::vector<EndpointId>> at(graph.vertices().size());
  for (const EndpointId host : hosts) at[graph.vertex_of(graph.fabric().endpoint(host).home)].push_back(host);
  const std::size_t fullest = std::ranges::max_element(at, {}, &std::vector<EndpointId>::size)->size();
  const auto homes =
      static_cast<std::size_t>(std::ranges::count_if(at, [](const auto& here) { return !here.empty(); }));
  const bool pad = keep_phase && 100 * hosts.size() >= tuning::kPaddedFromPercent * homes * fullest;
  for (const Vertex v : layout.switches) {
    if (at[v].empty()) continue;
    const std::size_t first = layout.hosts.size();
    layout.hosts.insert(layout.hosts.end(), at[v].begin(), at[v].end());
    if (pad) layout.hosts.resize(first + fullest);
    layout.runs.push_back({v, first, layout.hosts.size()});
  }
}

}  // namespace

TreeLayout lay_out(const SwitchGraph& graph, const topology::Levels& levels, const Demand& demand, bool keep_phase) {
  TreeLayout layout{.switches = sort_by_pod(graph, levels), .stride = {1}};
  for (const Vertex v : graph.vertices()) layout.host_switches += graph.hosts(v).empty() ? 0U : 1U;
  layout.slot.assign(graph.vertices().size(), 0);
  layout.slots_above.assign(graph.vertices().size(), 0);
  topology::Parts wider_plane(graph.vertices().size(), Vertex(0));
  for (std::size_t level = 1; level < levels.count; ++level) {
    topology::Parts plane = topology::parts_between(graph, levels, level, levels.count - 1);
    number_slots(graph, levels, level, wider_plane, plane, layout);
    wider_plane = std::move(plane);
  }
  for (const std::vector<EndpointId>& hosts : demand.classes()) number_hosts(graph, hosts, keep_phase, layout);
  return layout;
}

}  // namespace ibweave::engines
