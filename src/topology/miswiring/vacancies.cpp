#include "topology/miswiring/vacancies.h"

#include <algorithm>

namespace ibweave::topology {

namespace {

/// Whether the ports were given out in a few runs, which chance would seldom do.
bool has_long_runs(std::vector<Facing> uses) {
  constexpr std::size_t kFewestOfAKind = 4;
  std::erase(uses, Facing::kFree);
  const auto up = static_cast<std::size_t>(std::ranges::count(uses, Facing::kUp));
  const std::size_t all = uses.size();
  if (up < kFewestOfAKind || all < up + kFewestOfAKind) return false;
  // By chance there would be 1 + 2ab / (a + b), as in the test of Wald and Wolfowitz.
  const auto runs = static_cast<std::size_t>(std::unique(uses.begin(), uses.end()) - uses.begin());
  return 4 * runs * all <= 3 * (all + 2 * up * (all - up));
}

}  // namespace

Vacancies::Vacancies(const SwitchGraph& graph, const Tiers& tiers, std::span<const CableGap> gaps)
    : graph_(graph),
      tiers_(tiers),
      levels_(tiers.members.size()),
      sides_(graph.vertices().size()),
      has_room_(graph.vertices().size()) {
  std::array<Votes<bool>, 2> as_usual;  // the other cables, and those up
  Votes<bool> in_runs;
  for (std::size_t level = 0; level < levels_.size(); ++level) {
    const std::vector<std::vector<Facing>> all = survey(level);
    // All cables of the top level lead one way.
    if (level + 1 == levels_.size()) break;
    for (const std::vector<Facing>& uses : all) in_runs.add(has_long_runs(uses));
    for (const Votes<Facing>& uses : levels_[level].uses) {
      for (const auto& [use, count] : uses.counts())
        as_usual[use == Facing::kUp ? 1 : 0].add(count > 1 && use == uses.winner(), count);
    }
  }
  const auto holds = [](const Votes<bool>& votes, std::size_t parts, std::size_t of) {
    return votes.winner() && votes.agree(parts, of);
  };
  is_orderly_ = (holds(as_usual[0], 7, 8) && holds(as_usual[1], 7, 8)) || holds(in_runs, 4, 5);
  for (const CableGap& gap : gaps) {
    if (!gap.far.valid() || !tiers.leads_up(gap.near, gap.far)) continue;
    ++side(gap.near, Facing::kUp).missing_cables;
    ++side(gap.far, Facing::kDown).missing_cables;
  }
}

/// Returns uses_of() each switch of the level.
std::vector<std::vector<Facing>> Vacancies::survey(std::size_t level) {
  std::vector<std::vector<Facing>> all;
  for (const Vertex v : tiers_.members[level]) {
    const std::vector<Facing>& uses = all.emplace_back(uses_of(v));
    for (std::size_t number = 1; number < uses.size(); ++number) {
      if (uses[number] != Facing::kFree) levels_[level].uses[number].add(uses[number]);
    }
    for (const Facing way : {Facing::kUp, Facing::kDown}) {
      const auto cables = static_cast<std::size_t>(std::ranges::count(uses, way));
      if (cables > 0) levels_[level].cables[static_cast<std::size_t>(way)].add(cables);
    }
  }
  for (std::size_t i = 0; i < all.size(); ++i) find_at(tiers_.members[level][i], all[i]);
  return all;
}

std::size_t Vacancies::unexplained(Vertex v, Facing way) const {
  const Side& own = side(v, way);
  return own.vacancies.size() - std::min(own.vacancies.size(), own.missing_cables);
}

std::size_t Vacancies::usual_cables(std::size_t level, Facing way) const {
  const Votes<std::size_t>& votes = levels_[level].cables[static_cast<std::size_t>(way)];
  std::size_t usual = votes.winner();
  for (const auto& [cables, switches] : votes.counts()) {
    if (4 * switches >= votes.total() && 4 * cables <= 5 * votes.winner() + 4) usual = std::max(usual, cables);
  }
  return usual;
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
  if (uses[before] == uses[after]) {
    const Facing other = uses[after] == Facing::kUp ? Facing::kDown : Facing::kUp;
    const bool is_other = uses[after] != Facing::kElsewhere && lacks_cables(v, uses, other, 0) &&
                          !lacks_cables(v, uses, uses[after], 0) && usual_use(v, number) != uses[after];
    return is_other ? other : uses[after];
  }
  const Facing usual = usual_use(v, number);
  if (before == 0) return usual == Facing::kFree ? uses[after] : usual;
  const bool lacks_before = lacks_cables(v, uses, uses[before], 0);
  const bool lacks_one = lacks_before != lacks_cables(v, uses, uses[after], 0);
  if (lacks_one && usual != Facing::kElsewhere) return lacks_before ? uses[before] : uses[after];
  if (usual != Facing::kFree) return usual;
  // Between two uses, spare ports are common. But where the panel was shared out 1:1 or 2:1, they belong to one.
  const auto splits_evenly = [&](std::size_t first_part) {
    const auto [fewer, more] = std::minmax({first_part, (uses.size() - 1) / 2 * 2 - first_part});
    return fewer > 0 && more % fewer == 0 && more <= 3 * fewer;
  };
  if (splits_evenly(before) == splits_evenly(after - 1)) return Facing::kElsewhere;
  return splits_evenly(before) ? uses[after] : uses[before];
}

/// Whether the switch has fewer than its peers, even with `more`. One that lacks over half has another job. Part-filled
/// cards and pods are common, so more peers must agree on the cables down.
bool Vacancies::lacks_cables(Vertex v, std::span<const Facing> uses, Facing way, std::size_t more) const {
  if (way != Facing::kUp && way != Facing::kDown) return false;
  const Votes<std::size_t>& votes = levels_[tiers_.level(v)].cables[static_cast<std::size_t>(way)];
  const std::size_t usual = usual_cables(tiers_.level(v), way);
  const auto cables = static_cast<std::size_t>(std::ranges::count(uses, way));
  return votes.agree(1, way == Facing::kUp ? 3 : 2) && cables + more < usual && 2 * cables >= usual;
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
    if (is_gap || lacks_cables(v, uses, way, at(v, way).size()))
      side(v, way).vacancies.push_back({ports[number], is_gap});
  }
}

}  // namespace ibweave::topology
