#include "engines/classic/ftree_router.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace ibweave::engines {
namespace {

constexpr std::uint8_t kUnrouted = 255;
/// In OpenSM the CA ports of a switch come after its neighbours with tuples.
constexpr TuplePlace kCaPlace = kNoTuple - 1;
/// For each destination.
constexpr std::size_t kExactStepsBack = 100'000;

/// Stable, and quick for a list that is nearly in order.
template <class Group, class Key>
void insertion_sort(std::vector<Group>& groups, Key key) {
  for (std::size_t i = 1; i < groups.size(); ++i) {
    for (std::size_t j = i; j > 0 && key(groups[j]) < key(groups[j - 1]); --j) std::swap(groups[j], groups[j - 1]);
  }
}

}  // namespace

void FtreeRouter::Side::count_route(Group& group) {
  ++group.routes;
  needs_sorting = true;
}

void FtreeRouter::Side::sort_by_load() {
  if (!std::exchange(needs_sorting, false)) return;
  insertion_sort(groups, [](const Group& group) { return std::pair(group.routes, group.place); });
}

void FtreeRouter::Side::sort_by_tuple() {
  insertion_sort(groups, [](const Group& group) { return group.place; });
  needs_sorting = true;
}

FtreeRouter::FtreeRouter(const SwitchGraph& graph, const FtreeShape& shape, bool lookahead)
    : fabric_(graph.fabric()),
      shape_(shape),
      lookahead_(lookahead),
      hops_(shape.switches.size()),
      ports_(shape.switches.size()) {
  for (const FtreeSwitch& self : shape.switches) {
    Switch added{add_side(graph, self.up), add_side(graph, self.down), add_side(graph, self.sideways),
                 self.ca_ports > 0};
    added.up.needs_sorting = added.sideways.needs_sorting = true;
    // CA ports take turns with the other groups when a path steps back, which it never does from a leaf.
    if (self.compute_ports.empty())
      added.down.groups.insert(added.down.groups.end(), self.ca_ports, {.place = kCaPlace});
    switches_.add(std::move(added));
  }
}

FtreeRouter::Side FtreeRouter::add_side(const SwitchGraph& graph, const std::vector<PortGroup>& groups) {
  Side side;
  for (const auto& [far, channels] : groups) {
    side.groups.push_back({.far = far,
                           .first_cable = static_cast<std::uint32_t>(cables_.size()),
                           .place = shape_.switches[far].place,
                           .cable_count = static_cast<std::uint8_t>(channels.size())});
    for (const Channel c : channels) cables_.push_back({graph.port_number(graph.reverse(c))});
  }
  return side;
}

std::span<const PortNumber> FtreeRouter::route(const Destination& destination) {
  kind_ = destination.kind;
  hops_.fill(kUnrouted);
  std::ranges::fill(ports_, PortNumber());
  steps_back_ = 0;
  if (destination.reverse_hops > 0) best_step_back_.assign(switches_.size(), {.hops = kUnrouted});
  hops_[destination.home] = 0;
  ports_[destination.home.index()] = destination.home_port;
  climb(destination.home, {.is_main = kind_ != Kind::kSwitch, .reverse_hops = destination.reverse_hops});
  return ports_;
}

FtreeRouter::Cable& FtreeRouter::least_used(const Group& group, std::uint32_t Cable::*count) {
  return *std::ranges::min_element(std::span(cables_).subspan(group.first_cable, group.cable_count), {}, count);
}

/// Has the group's far switch send by `cable`.
void FtreeRouter::point_at(const Group& group, const Cable& cable, Hops hops) {
  hops_[group.far] = hops;
  ports_[group.far.index()] = cable.far_port;
}

/// A dummy host's leaf has no entry, so a sideways climb can return to it once.
bool FtreeRouter::gains_by_climb(const Group& group, Hops hops) const {
  return hops < hops_[group.far] || !ports_[group.far.index()].valid();
}

/// Points all below and beside a switch at it.
bool FtreeRouter::descend(SwitchId id, Hops hops) {
  Switch& self = switches_[id];
  if (self.down.groups.empty() && !self.has_cas) return false;
  const auto onward = static_cast<Hops>(hops + 1);
  bool reaches_cas = self.has_cas;
  if (!self.down.groups.empty()) {
    self.down.sort_by_load();
    reaches_cas |= descend_by(self.down, onward);
  }
  if (!self.sideways.groups.empty()) {
    self.sideways.sort_by_load();
    if (kind_ != Kind::kDummy) reaches_cas |= descend_by(self.sideways, onward);
  }
  if (reaches_cas) ++self.turn;
  return reaches_cas;
}

bool FtreeRouter::descend_by(Side& side, Hops hops) {
  bool reaches_cas = false;
  for (Group& group : side.groups) {
    if (!group.far.valid() || hops >= hops_[group.far]) continue;
    Cable& cable = least_used(group, &Cable::descents);
    point_at(group, cable, hops);
    if (!descend(group.far, hops)) continue;
    reaches_cas = true;
    ++cable.descents;
    side.count_route(group);
  }
  return reaches_cas;
}

bool FtreeRouter::climb(SwitchId id, Climb state) {
  bool reaches_cas = descend(id, state.hops);
  if (++state.hops == kUnrouted) return reaches_cas;
  if (shape_.ranks[id] > 0) reaches_cas |= climb_onward(switches_[id], state);
  if (state.reverse_hops > 0 && shape_.switches[id].compute_ports.empty()) reaches_cas |= step_back(id, state);
  return reaches_cas;
}

/// A path that steps back can come here again and sort the groups. As in OpenSM, the loop goes on by position.
bool FtreeRouter::climb_onward(Switch& self, Climb state) {
  self.up.sort_by_load();
  const std::span<Group> up = self.up.groups;
  if (state.is_main && lookahead_) {
    const auto best = up.begin() + static_cast<std::ptrdiff_t>(look_ahead(self.up.groups));
    std::rotate(up.begin(), best, best + 1);
  }
  const SwitchId first_above = up[0].far;
  const bool is_main = std::exchange(state.is_main, false);
  bool reaches_cas = is_main && climb_main(self.up, {true, state.reverse_hops, state.hops});
  for (const Group& group : up.subspan(is_main ? 1 : 0)) {
    if (!gains_by_climb(group, state.hops)) continue;
    point_at(group, least_used(group, &Cable::climbs), state.hops);
    reaches_cas |= climb(group.far, state);
  }
  if (!self.sideways.groups.empty()) reaches_cas |= climb_sideways(self, first_above, state);
  return reaches_cas;
}

bool FtreeRouter::climb_main(Side& up, Climb state) {
  Group& group = up.groups[0];
  Cable& cable = least_used(group, &Cable::climbs);
  up.count_route(group);
  ++cable.climbs;
  if (gains_by_climb(group, state.hops)) point_at(group, cable, state.hops);
  return climb(group.far, state);
}

/// OpenSM charges each of these climbs to the first up group, so sideways groups never differ in load here.
bool FtreeRouter::climb_sideways(Switch& self, SwitchId first_above, Climb state) {
  self.sideways.sort_by_tuple();
  bool reaches_cas = false;
  for (const Group& group : self.sideways.groups) {
    if (!gains_by_climb(group, state.hops)) continue;
    Cable& cable = least_used(group, &Cable::climbs);
    point_at(group, cable, state.hops);
    if (!climb(group.far, state)) continue;
    reaches_cas = true;
    ++cable.climbs;
    self.up.count_route(*std::ranges::find(self.up.groups, first_above, &Group::far));
  }
  return reaches_cas;
}

/// Climbs again from each switch below. A root starts at another one each time; any other switch starts main paths.
bool FtreeRouter::step_back(SwitchId id, Climb state) {
  Switch& self = switches_[id];
  const bool is_root = shape_.ranks[id] == 0;
  const std::size_t first = is_root ? ++self.turn : 0;
  state.is_main |= !is_root;
  --state.reverse_hops;
  const std::vector<Group>& down = self.down.groups;
  bool reaches_cas = false;
  for (std::size_t i = 0; i < down.size(); ++i) {
    const SwitchId below = down[(first + i) % down.size()].far;
    if (below.valid() && admit_step_back(below, state)) reaches_cas |= climb(below, state);
  }
  return reaches_cas;
}

/// OpenSM repeats climbs that only move the counters, which takes time exponential in the number of reverse hops.
/// Past a limit, a step must be the shortest yet to its switch, or have the most reverse hops left.
bool FtreeRouter::admit_step_back(SwitchId to, Climb state) {
  Climb& best = best_step_back_[to];
  const bool is_better = state.hops < best.hops || state.reverse_hops > best.reverse_hops;
  best.hops = std::min(best.hops, state.hops);
  best.reverse_hops = std::max(best.reverse_hops, state.reverse_hops);
  return ++steps_back_ <= kExactStepsBack || is_better;
}

/// Among the least-used up groups, the one whose upper switch has the lightest group below it, then the fewest main
/// paths in all. Tuples come before GUIDs, so that a whole tree keeps its pattern.
std::size_t FtreeRouter::look_ahead(const std::vector<Group>& up) const {
  const auto outlook = [&](const Group& group) {
    std::uint32_t lightest = UINT32_MAX;
    std::uint32_t total = 0;
    for (const PortGroup& below : shape_.switches[group.far].down) {
      const std::uint32_t routes = std::ranges::find(switches_[below.far].up.groups, group.far, &Group::far)->routes;
      lightest = std::min(lightest, routes);
      total += routes;
    }
    return std::tuple(lightest, total, group.place, fabric_.node(group.far).guid);
  };
  std::size_t best = 0;
  auto best_outlook = outlook(up[0]);
  for (std::size_t i = 1; i < up.size() && up[i].routes == up[0].routes; ++i) {
    const auto other = outlook(up[i]);
    if (other >= best_outlook) continue;
    best = i;
    best_outlook = other;
  }
  return best;
}

}  // namespace ibweave::engines
