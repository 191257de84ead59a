#include "engines/tree/tree_layout.h"

#include <algorithm>
#include <map>
#include <set>

#include "engines/tuning.h"
#include "support/votes.h"
#include "topology/levels.h"

namespace ibweave::engines {
namespace {

using HostsAt = IdVector<Vertex, std::vector<EndpointId>>;

Vertex vertex_of_host(const SwitchGraph& graph, EndpointId host) {
  return graph.vertex_of(graph.fabric().endpoint(host).home);
}

/// A switch goes by the rank of its middle host, so that a stray one does not move it, and a pod by its first switch.
void sort_by_pod(const SwitchGraph& graph, const topology::Levels& levels, std::span<const EndpointId> ranks,
                 TreeLayout& layout) {
  std::vector<Vertex>& order = layout.switches;
  IdVector<Vertex, std::size_t> seen(graph.vertices().size());
  for (const EndpointId host : ranks) {
    const Vertex v = vertex_of_host(graph, host);
    if (seen[v]++ == graph.hosts(v).size() / 2) order.push_back(v);
  }
  layout.host_switches = order.size();
  for (const Vertex v : graph.vertices()) {
    if (graph.hosts(v).empty()) order.push_back(v);
  }
  layout.pod.assign(order.size(), Vertex(0));
  for (std::size_t high = 1; high + 1 < levels.count; ++high) {
    const topology::Parts pod = topology::parts_between(graph, levels, 0, high);
    IdVector<Vertex, std::size_t> first(order.size());
    for (std::size_t i = order.size(); i-- > 0;) first[pod[order[i]]] = i;
    std::ranges::stable_sort(order, {}, [&](Vertex v) { return first[pod[v]]; });
    if (high == 1) layout.pod = pod;
  }
  std::ranges::stable_sort(order, {}, [&](Vertex v) { return std::pair(graph.hosts(v).empty(), levels.of[v]); });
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

std::vector<PortNumber> ports_of(const Fabric& fabric, const std::vector<EndpointId>& hosts) {
  std::vector<PortNumber> ports;
  ports.reserve(hosts.size());
  for (const EndpointId host : hosts) ports.push_back(fabric.endpoint(host).home_port);
  return ports;
}

/// The ports that hosts have on a full leaf, by rank. A few leaves may have more.
std::vector<PortNumber> usual_ports(const Fabric& fabric, const HostsAt& hosts_at) {
  std::vector<std::size_t> sizes;
  for (const std::vector<EndpointId>& hosts : hosts_at) {
    if (!hosts.empty()) sizes.push_back(hosts.size());
  }
  std::ranges::sort(sizes, std::greater());
  Votes<std::vector<PortNumber>> votes;
  for (const std::vector<EndpointId>& hosts : hosts_at) {
    if (hosts.size() == sizes[sizes.size() / tuning::kLeavesPerOverfull]) votes.add(ports_of(fabric, hosts));
  }
  return votes.winner();
}

/// Puts empty places where the gaps in the ports show them, or else at the end.
void pad_leaf(const Fabric& fabric, const std::vector<PortNumber>& usual, std::vector<EndpointId>& hosts) {
  if (hosts.size() >= usual.size()) return;
  std::vector<EndpointId> places(usual.size());
  std::size_t placed = 0;
  for (std::size_t i = 0; i < usual.size() && placed < hosts.size(); ++i) {
    if (fabric.endpoint(hosts[placed]).home_port == usual[i]) places[i] = hosts[placed++];
  }
  if (placed == hosts.size()) hosts = std::move(places);
  hosts.resize(usual.size());
}

void number_class(const Fabric& fabric, HostsAt hosts_at, Padding padding, TreeLayout& layout) {
  const std::vector<PortNumber> usual =
      padding >= Padding::kAll ? usual_ports(fabric, hosts_at) : std::vector<PortNumber>();
  const std::size_t round = layout.stride[std::min<std::size_t>(2, layout.stride.size() - 1)];
  const std::size_t runs_before = layout.runs.size();
  for (const Vertex v : layout.switches) {
    if (hosts_at[v].empty()) continue;
    pad_leaf(fabric, usual, hosts_at[v]);
    if (padding == Padding::kLeaves)
      hosts_at[v].resize((hosts_at[v].size() + layout.stride[1] - 1) / layout.stride[1] * layout.stride[1]);
    if (padding != Padding::kNone && layout.runs.size() > runs_before &&
        layout.pod[layout.runs.back().home] != layout.pod[v]) {
      const std::size_t gap = (round - layout.hosts.size() % round) % round;
      if (static_cast<double>(gap) <= tuning::kMostPadding * static_cast<double>(round))
        layout.hosts.resize(layout.runs.back().last += gap);
    }
    layout.runs.push_back({v, layout.hosts.size(), layout.hosts.size() + hosts_at[v].size()});
    layout.hosts.insert(layout.hosts.end(), hosts_at[v].begin(), hosts_at[v].end());
  }
}

}  // namespace

TreeLayout lay_out(const SwitchGraph& graph, const topology::Levels& levels, std::span<const EndpointId> ranks) {
  TreeLayout layout{.stride = {1}};
  sort_by_pod(graph, levels, ranks, layout);
  layout.slot.assign(graph.vertices().size(), 0);
  layout.slots_above.assign(graph.vertices().size(), 0);
  topology::Parts wider_plane(graph.vertices().size(), Vertex(0));
  for (std::size_t level = 1; level < levels.count; ++level) {
    topology::Parts plane = topology::parts_between(graph, levels, level, levels.count - 1);
    number_slots(graph, levels, level, wider_plane, plane, layout);
    wider_plane = std::move(plane);
  }
  return layout;
}

void number_hosts(const SwitchGraph& graph, const Demand& demand, std::span<const EndpointId> ranks, Padding padding,
                  TreeLayout& layout) {
  layout.hosts.clear();
  layout.runs.clear();
  for (const std::vector<EndpointId>& members : demand.classes()) {
    IdVector<EndpointId, bool> is_member(graph.fabric().endpoints().size());
    for (const EndpointId host : members) is_member[host] = true;
    HostsAt hosts_at(graph.vertices().size());
    for (const EndpointId host : ranks) {
      if (is_member[host]) hosts_at[vertex_of_host(graph, host)].push_back(host);
    }
    number_class(graph.fabric(), std::move(hosts_at), padding, layout);
  }
}

}  // namespace ibweave::engines
