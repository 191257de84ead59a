#include "score/score.h"

#include <algorithm>
#include <functional>

#include "fabric/switch_graph.h"
#include "score/lower_bound.h"
#include "support/parallel.h"

namespace ibweave {
namespace {

void add_pairs(PathLengths& lengths, std::size_t hops, std::uint64_t pairs) {
  if (lengths.pairs_by_hops.size() <= hops) lengths.pairs_by_hops.resize(hops + 1);
  lengths.pairs_by_hops[hops] += pairs;
}

void measure_routes_to(const Routes& routes, const SwitchGraph& graph, const HostGroup& target,
                       const std::vector<HostGroup>& groups, PathLengths& lengths) {
  const Vertex home(target.home.index());
  const IdVector<Vertex, std::uint32_t> distance = hops_from(graph, {&home, 1});
  for (const HostGroup& source : groups) {
    const std::size_t shortest = distance[Vertex(source.home.index())];
    const std::size_t senders = source.hosts.size() - (source.home == target.home ? 1 : 0);
    if (shortest == kUnreached || senders == 0) continue;
    for (const EndpointId host : target.hosts) {
      std::size_t hops = 0;
      if (!routes.follow(source.home, routes.fabric().endpoint(host).lid, [&](PortId /*link*/) { ++hops; })) {
        lengths.lost_pairs += senders;
        continue;
      }
      add_pairs(lengths, hops, senders);
      lengths.detour_hops += (hops - shortest) * senders;
    }
  }
}

PathLengths measure_paths(const Routes& routes) {
  const SwitchGraph graph(routes.fabric());
  const std::vector<HostGroup> groups = group_by_home(routes.fabric(), routes.fabric().hosts());
  PerThread<PathLengths> parts([] { return PathLengths(); });
  parallel_for(groups.size(),
               [&](std::size_t i) { measure_routes_to(routes, graph, groups[i], groups, parts.local()); });
  PathLengths total;
  parts.for_each([&](const PathLengths& part) {
    for (std::size_t hops = 0; hops < part.pairs_by_hops.size(); ++hops)
      add_pairs(total, hops, part.pairs_by_hops[hops]);
    total.lost_pairs += part.lost_pairs;
    total.detour_hops += part.detour_hops;
  });
  return total;
}

void measure_loads(const Fabric& fabric, const ForwardingTables& tables, Score& score) {
  const LinkLoads loads = count_routes(fabric, tables);
  const std::uint32_t reference = reference_rate(fabric);
  std::uint64_t hops = 0;
  for (const PortId id : fabric.switch_ports()) {
    if (!fabric.peer_switch(id).valid()) continue;
    const double weighted = static_cast<double>(loads[id]) * reference / fabric.megabits_per_second(id);
    score.links.push_back({id, loads[id], weighted});
    score.max_routes = std::max(score.max_routes, loads[id]);
    score.weighted_max_routes = std::max(score.weighted_max_routes, weighted);
    score.idle_links += loads[id] == 0 ? 1U : 0U;
    hops += loads[id];
  }
  std::ranges::stable_sort(score.links, std::greater(), &LinkLoad::weighted_routes);
  const std::size_t hosts = fabric.hosts().size();
  if (hosts > 1) score.mean_hops = static_cast<double>(hops) / static_cast<double>(hosts * (hosts - 1));
}

}  // namespace

double PathLengths::stretch() const {
  std::uint64_t hops = 0;
  for (std::size_t length = 0; length < pairs_by_hops.size(); ++length) hops += length * pairs_by_hops[length];
  return hops == detour_hops ? 1 : static_cast<double>(hops) / static_cast<double>(hops - detour_hops);
}

Score score_tables(const Fabric& fabric, const ForwardingTables& tables, std::span<const EndpointId> order) {
  const Routes routes(fabric, tables);
  Score score{random_pairings(routes), shifts(routes, order), ring(routes, order), recursive_doubling(routes, order),
              measure_paths(routes)};
  measure_loads(fabric, tables, score);
  return score;
}

std::vector<std::size_t> load_histogram(const Score& score, std::uint64_t width) {
  const auto bin = [&](std::uint64_t routes) { return (routes + width - 1) / width; };
  std::vector<std::size_t> bins(bin(score.max_routes) + 1);
  for (const LinkLoad& load : score.links) ++bins[bin(load.routes)];
  return bins;
}

}  // namespace ibweave
