#include "verify/standing_proof.h"

#include <algorithm>
#include <cstring>

#include "verify/row_proof.h"

namespace ibweave::verify {
namespace {

bool is_simple(const SwitchModel& model) {
  return model.has_plain_lanes() && model.lane_count() == 1 && model.island_count() == 1 && !model.is_adaptive() &&
         !model.fabric().has_planes();
}

/// Adds the turns onto an entry's link and off it. False unless it leads to a switch.
bool add_turns_of_entry(const SwitchModel& model, SwitchId at, Lid lid, DependencyGraph& dependencies) {
  const Fabric& fabric = model.fabric();
  const auto add = dependencies.adder(Traffic::kAll);
  LaneUse unused;
  const Hop hop = model.forward({at, kManagementPort}, lid, Sl(0), unused);
  if (!hop.goes_on()) return false;
  if (const Hop next = model.forward(hop.next, lid, Sl(0), unused); next.goes_on()) add({hop.link, Lane(0)}, next);
  for (const PortId link : fabric.ports(at)) {
    const SwitchId from = fabric.peer_switch(link);
    const PortId in = fabric.port(link).peer;
    if (from.valid() && model.routing().tables.port(from, lid) == fabric.port(in).number) add({in, Lane(0)}, hop);
  }
  return true;
}

bool are_alike(std::span<const PortNumber> some, std::span<const PortNumber> others) {
  return std::memcmp(some.data(), others.data(), some.size_bytes()) == 0;
}

bool add_turns_of_changes(const SwitchModel& model, SwitchId at, std::span<const PortNumber> then,
                          DependencyGraph& dependencies) {
  const std::span<const PortNumber> now = model.routing().tables.row(at);
  for (std::size_t first = 0; first < now.size(); first += kLidsPerTask) {
    const std::size_t count = std::min(kLidsPerTask, now.size() - first);
    if (are_alike(then.subspan(first, count), now.subspan(first, count))) continue;
    for (const Lid lid : IdRange<Lid>(first, first + count)) {
      const bool is_changed = then[lid.index()] != now[lid.index()] && model.fabric().owner(lid).valid();
      if (is_changed && !add_turns_of_entry(model, at, lid, dependencies)) return false;
    }
  }
  return true;
}

}  // namespace

StandingProof::StandingProof(const Fabric& fabric, const Routing& routing)
    : model_(fabric, routing, false), dependencies_(model_, 1) {
  LaneUse unused;
  holds_ = is_simple(model_) &&
           std::ranges::count(add_dependencies_by_row(model_, nullptr, dependencies_, unused), true) == 0 &&
           !dependencies_.has_cycle(Traffic::kAll);
}

/// Whether `other` is numbered and addressed alike, and differs only by lacking cables between switches.
bool StandingProof::only_lacks_cables(const SwitchModel& other) const {
  const Fabric& was = model_.fabric();
  const Fabric& is = other.fabric();
  if (is.switches().size() != was.switches().size() || is.ports().size() != was.ports().size() ||
      is.endpoints().size() != was.endpoints().size() || is.top_lid() != was.top_lid())
    return false;
  for (const PortId id : was.ports()) {
    const Port& then = was.port(id);
    const Port& now = is.port(id);
    if (now.node != then.node || now.endpoint != then.endpoint) return false;
    if (now.peer != then.peer && (now.peer.valid() || !was.switch_at(id).valid() || !was.peer_switch(id).valid()))
      return false;
  }
  for (const Lid lid : IdRange<Lid>(0, was.top_lid().index() + 1)) {
    if (is.owner(lid) != was.owner(lid)) return false;
  }
  return true;
}

bool StandingProof::extends_to(const SwitchModel& other, DependencyGraph& dependencies) const {
  if (!holds_ || !is_simple(other) || !only_lacks_cables(other)) return false;
  const Fabric& fabric = other.fabric();
  for (const SwitchId at : fabric.switches()) {
    const std::span<const PortNumber> then = model_.routing().tables.row(at);
    const std::span<const PortNumber> now = other.routing().tables.row(at);
    for (const PortId link : fabric.ports(at)) {
      const Port& port = fabric.port(link);
      if (port.peer != model_.fabric().port(link).peer && std::ranges::count(now, port.number) > 0) return false;
    }
    if (!are_alike(then, now) && !add_turns_of_changes(other, at, then, dependencies)) return false;
  }
  const bool has_new_ones = dependencies.unite_with(dependencies_);
  return !has_new_ones || !dependencies.has_cycle(Traffic::kAll);
}

}  // namespace ibweave::verify
