#include "engines/classic/ftree_router.h"

#include <algorithm>
#include <tuple>

namespace ibweave {
namespace {

constexpr std::uint8_t kUnrouted = 255;

/// Stable, and quick for a list that is nearly in order.
template <class Group, class Key>
void insertion_sort(std::vector<Group>& groups, Key key) {
  for (std::size_t i = 1; i < groups.size(); ++i) {
    for (std::size_t j = i; j > 0 && key(groups[j]) < key(groups[j - 1]); --j) std::swap(groups[j], groups[j - 1]);
  }
}

}  // namespace

FtreeRouter::FtreeRouter(const SwitchGraph& graph, const FtreeShape& shape, bool lookahead)
    : fabric_(graph.fabric()),
      shape_(shape),
      lookahead_(lookahead),
      hops_(shape.switches.size()),
      ports_(shape.switches.size()) {
  for (const FtreeSwitch& self : shape.switches) {
    switches_.add({add_groups(graph, self.up), add_groups(graph, self.down), add_groups(graph, self.sideways),
                   self.ca_ports > 0});
  }
}

std::vector<FtreeRouter::Group> FtreeRouter::add_groups(const SwitchGraph& graph,
                                                        const std::vector<PortGroup>& groups) {
  std::vector<Group> added;
  for (const auto& [far, channels] : groups) {
    added.push_back({.far = far,
                     .first_cable = static_cast<std::uint32_t>(cables_.size()),
                     .cable_count = static_cast<std::uint8_t>(channels.size()),
                     .place = static_cast<std::uint8_t>(shape_.switches[far].tuple.empty() ? 0 : added.size())});
    for (const Channel c : channels) cables_.push_back({graph.port_number(graph.reverse(c))});
  }
  return added;
}

std::span<const PortNumber> FtreeRouter::route(const Destination& destination) {
  kind_ = destination.kind;
  hops_.fill(kUnrouted);
  std::ranges::fill(ports_, PortNumber());
  if (destination.reverse_hops > 0) stepped_back_to_.assign(switches_.size(), {.hops = kUnrouted});
  hops_[destination.home] = 0;
  ports_[destination.home.index()] = destination.home_port;
  climb(destination.home, {.is_main = kind_ != Kind::kSwitch, .reverse_hops = destination.reverse_hops});
  return ports_;
}

FtreeRouter::Cable& FtreeRouter::least_used(const Group& group) {
  return *std::ranges::min_element(std::span(cables_).subspan(group.first_cable, group.cable_count), {},
                                   &Cable::routes);
}

/// Has the group's far switch send by `cable`, unless it has a route as short.
bool FtreeRouter::point_at(const Group& group, const Cable& cable, Hops hops) {
  if (hops >= hops_[group.far]) return false;
  hops_[group.far] = hops;
  ports_[group.far.index()] = cable.far_port;
  return true;
}

/// Points all below and beside a switch at it. True if that gave some CA a route.
bool FtreeRouter::descend(SwitchId id, Hops hops) {
  Switch& self = switches_[id];
  if (self.down.empty() && !self.has_cas) return false;
  bool reaches_cas = self.has_cas;
  if (!self.down.empty()) reaches_cas |= descend_by(self.down, hops);
  if (!self.sideways.empty() && kind_ != Kind::kDummy) reaches_cas |= descend_by(self.sideways, hops);
  return reaches_cas;
}

bool FtreeRouter::descend_by(std::vector<Group>& groups, Hops hops) {
  const auto onward = static_cast<Hops>(hops + 1);
  const auto gains = [&](const Group& group) { return onward < hops_[group.far]; };
  if (std::ranges::none_of(groups, gains)) return false;
  insertion_sort(groups, [](const Group& group) { return group.routes; });
  bool reaches_cas = false;
  for (Group& group : groups) {
    if (!gains(group)) continue;
    Cable& cable = least_used(group);
    point_at(group, cable, onward);
    if (!descend(group.far, onward)) continue;
    reaches_cas = true;
    ++cable.routes;
    ++group.routes;
  }
  return reaches_cas;
}

void FtreeRouter::climb(SwitchId id, Climb state) {
  descend(id, state.hops);
  if (++state.hops == kUnrouted) return;
  Switch& self = switches_[id];
  if (!self.up.empty()) {
    if (state.is_main) climb_main(id, state);
    for (const std::vector<Group>* groups : {&self.up, &self.sideways}) {
      for (const Group& group : *groups) {
        if (!point_at(group, least_used(group), state.hops)) continue;
        climb(group.far, {.hops = state.hops});
      }
    }
  }
  if (state.reverse_hops > 0 && shape_.switches[id].compute_ports.empty()) step_back(id, state);
}

void FtreeRouter::climb_main(SwitchId id, Climb state) {
  std::vector<Group>& up = switches_[id].up;
  Group& group = up[lookahead_ ? look_ahead(up) : 0];
  const SwitchId far = group.far;
  Cable& cable = least_used(group);
  ++group.routes;
  ++cable.routes;
  point_at(group, cable, state.hops);
  insertion_sort(up, [](const Group& each) { return std::pair(each.routes, each.place); });
  climb(far, state);
}

/// OpenSM repeats a climb that can find nothing new, which takes time exponential in the number of reverse hops.
void FtreeRouter::step_back(SwitchId id, Climb state) {
  for (const PortGroup& group : shape_.switches[id].down) {
    Climb& earlier = stepped_back_to_[group.far];
    if (earlier.hops <= state.hops && earlier.reverse_hops >= state.reverse_hops) continue;
    earlier = state;
    climb(group.far, {state.is_main, state.reverse_hops - 1, state.hops});
  }
}

/// Among the least-used up groups, the one whose upper switch has the lightest group below it, then the fewest main
/// paths in all. Tuples come before GUIDs, so that a whole tree keeps its pattern.
std::size_t FtreeRouter::look_ahead(const std::vector<Group>& up) const {
  const auto outlook = [&](const Group& group) {
    std::uint32_t lightest = UINT32_MAX;
    std::uint32_t total = 0;
    for (const Group& below : switches_[group.far].down) {
      const std::uint32_t routes = std::ranges::find(switches_[below.far].up, group.far, &Group::far)->routes;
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

}  // namespace ibweave
