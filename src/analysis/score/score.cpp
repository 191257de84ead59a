#include "analysis/score/score.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "analysis/score/lower_bound.h"
#include "fabric/switch_graph.h"
#include "support/parallel.h"

namespace ibweave::analysis {
namespace {

void add_pairs(PathLengths& lengths, std::size_t hops, std::uint64_t pairs) {
  if (lengths.pairs_by_hops.size() <= hops) lengths.pairs_by_hops.resize(hops + 1);
  lengths.pairs_by_hops[hops] += pairs;
}

/// The hops of a shortest path, by the places of two groups. Switches have LIDs, so no path is as long as kApart.
using GroupDistances = Matrix<std::uint16_t>;
constexpr auto kApart = static_cast<std::uint16_t>(kUnreached);

GroupDistances distances_between(const Fabric& fabric, const std::vector<SourceGroup>& groups) {
  const SwitchGraph graph(fabric);
  GroupDistances distances(groups.size(), groups.size(), Uninitialised{});
  parallel_for(groups.size(), [&](std::size_t i) {
    const Vertex home(groups[i].home.index());
    const IdVector<Vertex, std::uint32_t> hops = hops_from(graph, {&home, 1});
    std::ranges::transform(groups, distances.row(i).begin(), [&](const SourceGroup& other) {
      return static_cast<std::uint16_t>(hops[Vertex(other.home.index())]);
    });
  });
  return distances;
}

void measure_routes_to(const NextHops& routes, const Endpoint& target, const std::vector<SourceGroup>& groups,
                       const GroupDistances& distances, PathLengths& lengths) {
  if (!target.home.valid()) return;
  const auto own =
      static_cast<std::size_t>(std::ranges::lower_bound(groups, target.home, {}, &SourceGroup::home) - groups.begin());
  const std::span<const std::uint16_t> shortest = distances.row(own);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const std::size_t senders = groups[i].hosts.size() - (i == own ? 1 : 0);
    if (shortest[i] == kApart || senders == 0) continue;
    std::size_t hops = 0;
    if (routes.follow(groups[i].home, target.lid, [&](PortId /*link*/) { ++hops; })) {
      add_pairs(lengths, hops, senders);
      lengths.detour_hops += (hops - shortest[i]) * senders;
    } else {
      lengths.lost_pairs += senders;
    }
  }
}

PathLengths measure_paths(const NextHops& routes) {
  const Fabric& fabric = routes.fabric();
  const std::vector<EndpointId> hosts = hosts_by_lid(fabric);
  const std::vector<SourceGroup> groups = group_by_home(fabric, hosts);
  const GroupDistances distances = distances_between(fabric, groups);
  PerThread<PathLengths> parts([] { return PathLengths(); });
  parallel_blocks(hosts.size(), kDestinationsPerBlock, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i)
      measure_routes_to(routes, fabric.endpoint(hosts[i]), groups, distances, parts.local());
  });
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
  for (const PortId id : fabric.switch_ports()) {
    if (!fabric.peer_switch(id).valid()) continue;
    const double weighted = static_cast<double>(loads[id]) * reference / fabric.megabits_per_second(id);
    score.links.push_back({id, loads[id], weighted});
    score.max_routes = std::max(score.max_routes, loads[id]);
    score.weighted_max_routes = std::max(score.weighted_max_routes, weighted);
    score.idle_links += loads[id] == 0 ? 1U : 0U;
  }
  std::ranges::stable_sort(score.links, std::greater(), &LinkLoad::weighted_routes);
}

std::uint64_t total_hops(const PathLengths& lengths) {
  std::uint64_t hops = 0;
  for (std::size_t length = 0; length < lengths.pairs_by_hops.size(); ++length)
    hops += length * lengths.pairs_by_hops[length];
  return hops;
}

}  // namespace

double PathLengths::stretch() const {
  const std::uint64_t hops = total_hops(*this);
  return hops == detour_hops ? 1 : static_cast<double>(hops) / static_cast<double>(hops - detour_hops);
}

Score score_tables(const Fabric& fabric, const ForwardingTables& tables, std::span<const EndpointId> order) {
  const NextHops routes(fabric, tables);
  const RailOrder rails(fabric, order);
  Score score{
      random_pairings(routes),    shifts(routes, order),     ring(routes, order),  recursive_doubling(routes, order),
      rail_shifts(routes, rails), rail_rings(routes, rails), measure_paths(routes)};
  measure_loads(fabric, tables, score);
  const std::uint64_t arrived = std::reduce(score.lengths.pairs_by_hops.begin(), score.lengths.pairs_by_hops.end());
  if (arrived > 0) score.mean_hops = static_cast<double>(total_hops(score.lengths)) / static_cast<double>(arrived);
  return score;
}

std::vector<std::size_t> load_histogram(const Score& score, std::uint64_t width) {
  IBWEAVE_ASSERT(width > 0);
  const auto bin = [&](std::uint64_t routes) { return (routes + width - 1) / width; };
  std::vector<std::size_t> bins(bin(score.max_routes) + 1);
  for (const LinkLoad& load : score.links) ++bins[bin(load.routes)];
  return bins;
}

}  // namespace ibweave::analysis
