#include <algorithm>
#include <bit>
#include <cstdint>

#include "support/assert.h"
#include "topology/tree/level_steps.h"

namespace ibweave::topology {
namespace {

/// Each switch's total distance to 64 hosts, evenly sampled, by a breadth-first search from all at once with a bit
/// each.
IdVector<Vertex, std::size_t> remoteness(const SwitchGraph& graph) {
  IdVector<Vertex, std::uint64_t> reached(graph.vertices().size());
  std::size_t sample = 0;
  std::size_t hosts = 0;
  for (const Vertex v : graph.vertices()) {
    hosts += graph.hosts(v).size();
    for (; sample * graph.host_count() < hosts * 64; ++sample) reached[v] |= std::uint64_t{1} << sample;
  }
  IdVector<Vertex, std::size_t> total(graph.vertices().size());
  for (IdVector<Vertex, std::uint64_t> before; before != reached;) {
    before = reached;
    for (const Vertex v : graph.vertices()) {
      total[v] += static_cast<std::size_t>(std::popcount(~before[v]));
      for (const Channel c : graph.out(v)) reached[v] |= before[graph.to(c)];
    }
  }
  return total;
}

/// The median of `value` over the hosts of these switches.
template <class Value>
std::size_t usual(const SwitchGraph& graph, std::vector<Vertex> switches, Value value) {
  std::sort(switches.begin(), switches.end(), [&](Vertex a, Vertex b) { return value(a) < value(b); });
  std::size_t all = 0;
  for (const Vertex v : switches) all += graph.hosts(v).size();
  std::size_t passed = 0;
  for (const Vertex v : switches) {
    passed += graph.hosts(v).size();
    if (2 * passed > all) return value(v);
  }
  return 0;
}

}  // namespace

IdVector<Vertex, bool> find_possible_leaves(const SwitchGraph& graph) {
  IBWEAVE_ASSERT(graph.host_count() > 0 && is_connected(graph));
  IdVector<Vertex, bool> may_be_leaf;
  const IdVector<Vertex, std::size_t> remote = remoteness(graph);
  const std::size_t typical = usual(graph, graph.vertices().to_vector(), [&](Vertex v) { return remote[v]; });
  for (const Vertex v : graph.vertices()) {
    const std::size_t hosts = graph.hosts(v).size();
    const bool is_centre_by_own_hosts = 4 * hosts > graph.host_count();
    may_be_leaf.add(hosts > 0 && (4 * remote[v] > 3 * typical || is_centre_by_own_hosts));
  }
  return may_be_leaf;
}

std::vector<Vertex> typical_leaves(const SwitchGraph& graph, const Neighbours& neighbours,
                                   std::vector<Vertex> switches) {
  const auto hosts = [&](Vertex v) { return graph.hosts(v).size(); };
  const auto width = [&](Vertex v) { return neighbours[v].size(); };
  const std::size_t usual_hosts = usual(graph, switches, hosts);
  std::erase_if(switches, [&](Vertex v) { return 3 * hosts(v) < usual_hosts; });
  const std::size_t usual_width = usual(graph, switches, width);
  std::erase_if(switches, [&](Vertex v) { return 3 * width(v) < usual_width; });
  return switches;
}

}  // namespace ibweave::topology
