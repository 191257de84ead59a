#include "analysis/whatif/spread_study.h"

#include <algorithm>
#include <functional>
#include <map>

#include "analysis/score/even_spreading.h"
#include "analysis/score/lower_bound.h"
#include "analysis/score/score.h"
#include "topology/shape.h"

namespace ibweave::analysis {
namespace {

/// The links between one pod and the level above it, in one direction, make a cut. Each gets the mean of their weighted
/// loads, in proportion to their rates.
void share_within_cuts(const SwitchGraph& graph, const topology::Levels& levels,
                       const IdVector<PortId, double>& weighted, IdVector<PortId, double>& even) {
  struct Cut {
    double load = 0;
    double rate = 0;
    std::vector<PortId> links;
  };
  for (std::size_t level = 0; level + 1 < levels.count; ++level) {
    const topology::Parts pods = topology::parts_between(graph, levels, 0, level);
    std::map<std::pair<Vertex, bool>, Cut> cuts;
    for (const Channel up : graph.channels()) {
      if (levels.of[graph.from(up)] != level || levels.of[graph.to(up)] <= level) continue;
      for (const Channel c : {up, graph.reverse(up)}) {
        Cut& cut = cuts[{pods[graph.from(up)], c == up}];
        const double rate = graph.fabric().megabits_per_second(cut.links.emplace_back(graph.port(c)));
        cut.load += weighted[graph.port(c)] * rate;
        cut.rate += rate;
      }
    }
    for (const auto& [key, cut] : cuts) {
      for (const PortId link : cut.links) even[link] = cut.load / cut.rate;
    }
  }
}

/// A link that is in no cut of a tree gets the fabric's lower bound.
IdVector<PortId, double> even_loads(const Fabric& fabric, const Score& score) {
  IdVector<PortId, double> weighted(fabric.switch_ports().size());
  for (const LinkLoad& load : score.links) weighted[load.link] = load.weighted_routes;
  IdVector<PortId, double> even(weighted.size(), -1);
  for (const std::vector<SwitchId>& switches : fabric.islands().switches) {
    const SwitchGraph island(fabric, switches);
    if (const std::optional levels = topology::find_shape(island).levels)
      share_within_cuts(island, *levels, weighted, even);
  }
  if (std::ranges::any_of(score.links, [&](const LinkLoad& load) { return even[load.link] < 0; }))
    std::ranges::replace(even, -1.0, busiest_link_bound(fabric).weighted_spread_routes);
  return even;
}

/// A link with less than a host's own cable carries holds nothing back.
std::optional<Unevenness> find_unevenness(const Fabric& fabric, const Score& score) {
  constexpr double kMargin = 0.01;
  constexpr std::size_t kLinksNamed = 3;
  const IdVector<PortId, double> even = even_loads(fabric, score);
  const double of_a_host = std::max(1.0, static_cast<double>(fabric.hosts().size()) - 1);
  std::vector<std::pair<PortId, Unevenness::Link>> above;
  for (const LinkLoad& load : score.links) {
    const Unevenness::Link link{{}, load.weighted_routes, std::max(even[load.link], of_a_host)};
    if (link.excess() > kMargin) above.emplace_back(load.link, link);
  }
  if (above.empty()) return {};
  std::ranges::stable_sort(above, std::greater(), [](const auto& one) { return one.second.excess(); });
  Unevenness uneven{above.size()};
  for (const auto& [id, link] : std::span(above).first(std::min(above.size(), kLinksNamed)))
    uneven.worst.emplace_back(link).ends = {name_part(fabric, id), name_part(fabric, fabric.port(id).peer)};
  return uneven;
}

}  // namespace

Aftermath examine_with_spreading(const Fabric& fabric, const Equipment& failed, std::uint64_t* off_rule) {
  Aftermath after = take_out(fabric, failed);
  Impact& impact = after.impact;
  impact.verdict = verify::Verdict::kSafe;
  impact.is_ideal = true;
  if (!after.remains) return after;
  const EvenSpreading model = spread_evenly(*after.remains);
  if (off_rule != nullptr) *off_rule = model.pairs_off_rule;
  const Score loads = spread_loads(*model.routes);
  impact.ebb = random_pairings(*model.routes).bandwidth;
  impact.max_routes = loads.max_routes;
  impact.uneven = find_unevenness(*after.remains, loads);
  return after;
}

}  // namespace ibweave::analysis
