#include "topology/miswiring/vacancies.h"

#include <algorithm>

namespace ibweave::topology {

Vacancies::Vacancies(const SwitchGraph& graph, const Tiers& tiers, std::span<const CableGap> gaps)
    : graph_(graph),
      tiers_(tiers),
      levels_(tiers.members.size()),
      sides_(graph.vertices().size()),
      has_room_(graph.vertices().size()) {
  Votes<bool> as_usual;
  for (std::size_t level = 0; level < levels_.size(); ++level) {
    std::vector<std::vector<Facing>> all;
    for (const Vertex v : tiers.members[level]) {
      const std::vector<Facing>& uses = all.emplace_back(uses_of(v));
      for (std::size_t number = 1; number < uses.size(); ++number) {
        if (uses[number] != Facing::kFree) levels_[level].uses[number].add(uses[number]);
      }
      for (const Facing way : {Facing::kUp, Facing::kDown}) {
        const auto cables = static_cast<std::size_t>(std::ranges::count(uses, way));
        if (cables > 0) levels_[level].cables[static_cast<std::size_t>(way)].add(cables);
      }
    }
    for (std::size_t i = 0; i < all.size(); ++i) find_at(tiers.members[level][i], all[i]);
    // All cables of the top level lead one way.
    if (level + 1 == levels_.size()) break;
    for (const Votes<Facing>& uses : levels_[level].uses) {
      if (uses.total() > 1) as_usual.add(uses.agree(3, 4));
    }
  }
  is_orderly_ = 4 * as_usual.count(true) > 3 * as_usual.total();
  for (const CableGap& gap : gaps) {
    if (!gap.far.valid() || !tiers.leads_up(gap.near, gap.far)) continue;
    ++side(gap.near, Facing::kUp).missing_cables;
    ++side(gap.far, Facing::kDown).missing_cables;
  }
}

std::size_t Vacancies::unexplained(Vertex v, Facing way) const {
  const Side& own = side(v, way);
  return own.vacancies.size() - std::min(own.vacancies.size(), own.missing_cables);
}

void Vacancies::fill(Vertex v, Facing way, PortId port) {
  std::erase_if(side(v, way).vacancies, [&](const Vacancy& one) { return one.port == port; });
}

/// By port number. The port to an aggregation node, which comes last, is not on the panel and is left out.
std::vector<Facing> Vacancies::uses_of(Vertex v) const {
  const Fabric& fabric = graph_.fabric();
  const IdRange<PortId> ports = fabric.ports(graph_.switch_of(v));
  std::vector<Facing> uses;
  for (const PortId id : ports) uses.push_back(fabric.port(id).peer.valid() ? Facing::kElsewhere : Facing::kFree);
  for (const Channel c : graph_.out(v)) {
    if (tiers_.leads_up(v, graph_.to(c))) uses[graph_.port_number(c).index()] = Facing::kUp;
    if (tiers_.leads_up(graph_.to(c), v)) uses[graph_.port_number(c).index()] = Facing::kDown;
  }
  for (const EndpointId id : graph_.endpoints(v)) {
    const Endpoint& endpoint = fabric.endpoint(id);
    if (endpoint.role == Role::kAggregationNode) uses[endpoint.home_port.index()] = Facing::kFree;
  }
  return uses;
}

/// kFree if the level does not agree.
Facing Vacancies::usual_use(Vertex v, std::size_t number) const {
  const Votes<Facing>& uses = levels_[tiers_.level(v)].uses[number];
  return uses.agree(3, 4) ? uses.winner() : Facing::kFree;
}

Facing Vacancies::facing_of_gap(Vertex v, std::span<const Facing> uses, std::size_t number) const {
  std::size_t before = number;
  std::size_t after = number;
  while (before > 0 && uses[before] == Facing::kFree) --before;
  while (uses[after] == Facing::kFree) ++after;
  if (uses[before] == uses[after]) return uses[after];
  if (const Facing usual = usual_use(v, number); usual != Facing::kFree) return usual;
  // Between two uses, spare ports are common. But where each use was given half the panel, they belong to one.
  const std::size_t half = (uses.size() - 1) / 2;
  if (before == 0 || before == half) return uses[after];
  return after == half + 1 ? uses[before] : Facing::kElsewhere;
}

void Vacancies::find_at(Vertex v, std::span<const Facing> uses) {
  const IdRange<PortId> ports = graph_.fabric().ports(graph_.switch_of(v));
  std::size_t last_used = uses.size() - 1;
  while (last_used > 0 && uses[last_used] == Facing::kFree) --last_used;
  for (std::size_t number = 1; number < uses.size(); ++number) {
    if (graph_.fabric().port(ports[number]).peer.valid()) continue;
    const bool is_gap = number < last_used;
    has_room_[v] = has_room_[v] || !is_gap;
    const Facing way = is_gap ? facing_of_gap(v, uses, number) : usual_use(v, number);
    if (way != Facing::kUp && way != Facing::kDown) continue;
    const Votes<std::size_t>& usual = levels_[tiers_.level(v)].cables[static_cast<std::size_t>(way)];
    const auto cables = static_cast<std::size_t>(std::ranges::count(uses, way));
    // A switch that lacks more than half has another job.
    const bool is_short =
        usual.agree(1, 3) && cables + at(v, way).size() < usual.winner() && 2 * cables >= usual.winner();
    if (is_gap || is_short) side(v, way).vacancies.push_back({ports[number], is_gap});
  }
}

}  // namespace ibweave::topology
