#include "analysis/score/lower_bound.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <vector>

#include "fabric/switch_graph.h"
#include "support/parallel.h"
#include "support/random.h"
#include "topology/levels.h"

namespace ibweave::analysis {
namespace {

constexpr std::size_t kMostHalvings = 128;  // each takes two searches, and a grid has few planes to find

/// Some links, and the hosts that send over them.
struct Bottleneck {
  std::size_t switches = 0;
  std::uint64_t hosts = 0;
  std::uint64_t group = 0;  ///< divides every switch's number of hosts
  std::size_t links = 0;
  std::uint64_t total_rate = 0;
  std::uint32_t top_rate = 0;

  void add_switch(std::size_t its_hosts) {
    ++switches;
    hosts += its_hosts;
    group = std::gcd(group, its_hosts);
  }
  void add_link(std::uint32_t rate) {
    ++links;
    total_rate += rate;
    top_rate = std::max(top_rate, rate);
  }
};

/// Raises a bound by what one island proves.
class BoundSearch {
 public:
  BoundSearch(const SwitchGraph& graph, std::uint32_t reference, LowerBound& bound)
      : graph_(graph), reference_(reference), bound_(bound) {
    for (const Vertex v : graph.vertices()) {
      if (!graph.hosts(v).empty()) homes_.push_back(v);
    }
  }

  void run() {
    if (homes_.size() < 2) return;
    try_parts([](Vertex v) { return v; });
    try_pods();
    try_halves();
    try_volume();
  }

 private:
  [[nodiscard]] std::uint32_t rate(Channel c) const { return graph_.fabric().megabits_per_second(graph_.port(c)); }

  /// `member` is none for the argument by volume.
  void offer(const Bottleneck& neck, std::uint64_t demand, Vertex member) {
    if (demand == 0 || neck.links == 0) return;
    const std::uint64_t routes = (demand / neck.group + neck.links - 1) / neck.links * neck.group;
    const double by_rate = static_cast<double>(demand) * reference_ / static_cast<double>(neck.total_rate);
    bound_.spread_routes =
        std::max(bound_.spread_routes, static_cast<double>(demand) / static_cast<double>(neck.links));
    bound_.weighted_spread_routes = std::max(bound_.weighted_spread_routes, by_rate);
    bound_.weighted_routes =
        std::max({bound_.weighted_routes, by_rate, static_cast<double>(routes) * reference_ / neck.top_rate});
    if (routes <= bound_.routes) return;
    bound_.routes = routes;
    bound_.demand = demand;
    bound_.links = neck.links;
    bound_.cut_switches = member.valid() ? neck.switches : 0;
    bound_.cut_member = member.valid() ? graph_.switch_of(member) : SwitchId();
  }

  /// Cuts out each part of a partition. `part_of` names a part by one of its vertices.
  template <class PartOf>
  void try_parts(PartOf part_of) {
    IdVector<Vertex, Bottleneck> parts(graph_.vertices().size());
    for (const Vertex v : graph_.vertices()) {
      const Vertex part = part_of(v);
      parts[part].add_switch(graph_.hosts(v).size());
      for (const Channel c : graph_.out(v)) {
        if (part_of(graph_.to(c)) != part) parts[part].add_link(rate(c));
      }
    }
    for (const Vertex v : graph_.vertices()) {
      offer(parts[v], parts[v].hosts * (graph_.host_count() - parts[v].hosts), v);
    }
  }

  /// What holds together below each level of a tree. Any partition gives a bound, so doubtful levels do no harm.
  void try_pods() {
    const std::optional levels = topology::find_levels(graph_);
    for (std::size_t top = 1; levels && top < levels->count; ++top) {
      const topology::Parts pod = topology::parts_between(graph_, *levels, 0, top);
      try_parts([&](Vertex v) { return pod[v]; });
    }
  }

  /// The switches that are nearer to one end of a cable than to the other: in a grid, one side of a plane.
  void try_halves() {
    std::vector<Channel> channels = graph_.channels().to_vector();
    Random(1).shuffle(channels);
    channels.resize(std::min(channels.size(), kMostHalvings));
    for (const Channel c : channels) {
      const Vertex near = graph_.from(c);
      const Vertex far = graph_.to(c);
      const auto from_near = hops_from(graph_, {&near, 1});
      const auto from_far = hops_from(graph_, {&far, 1});
      try_parts([&](Vertex v) { return from_near[v] < from_far[v] ? near : far; });
    }
  }

  void try_volume() {
    std::vector<std::uint64_t> hops(homes_.size());
    parallel_for(homes_.size(), [&](std::size_t i) {
      const auto distance = hops_from(graph_, {&homes_[i], 1});
      for (const Vertex v : homes_) hops[i] += distance[v] * graph_.hosts(v).size();
      hops[i] *= graph_.hosts(homes_[i]).size();
    });
    Bottleneck all;
    for (const Vertex v : homes_) all.add_switch(graph_.hosts(v).size());
    for (const Channel c : graph_.channels()) all.add_link(rate(c));
    offer(all, std::reduce(hops.begin(), hops.end()), Vertex());
  }

  const SwitchGraph& graph_;
  std::uint32_t reference_;
  LowerBound& bound_;
  std::vector<Vertex> homes_;
};

}  // namespace

LowerBound busiest_link_bound(const Fabric& fabric) {
  LowerBound bound;
  const std::uint32_t reference = reference_rate(fabric);
  for (const std::vector<SwitchId>& island : fabric.islands().switches) {
    if (island.size() > 1) BoundSearch(SwitchGraph(fabric, island), reference, bound).run();
  }
  return bound;
}

}  // namespace ibweave::analysis
