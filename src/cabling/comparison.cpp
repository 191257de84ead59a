#include "cabling/comparison.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "cabling/located_plan.h"
#include "fabric/chassis.h"
#include "fabric/inactive_cables.h"
#include "support/text.h"

namespace ibweave::cabling {
namespace {

class PlanComparer {
 public:
  PlanComparer(const Fabric& fabric, const Panel& panel, LocatedPlan located)
      : fabric_(fabric), panel_(panel), cables_(std::move(located.cables)), is_explained_(fabric.ports().size()) {
    result_.planned = cables_.size();
    result_.renamed_switches = std::move(located.renamed_switches);
    result_.is_planned.assign(fabric.ports().size(), false);
  }

  Comparison compare() && {
    for (const LocatedCable& cable : cables_) {
      const auto [a, b] = cable.ports;
      for (const PortId port : {a, b}) {
        if (port.valid()) result_.is_planned[port] = true;
      }
      if (!b.valid() || panel_.far_socket(a) != b) {
        open_.push_back(&cable);
        continue;
      }
      ++result_.matched;
      explain(a);
    }
    find_swaps();
    // A cable that has slipped to the next port is taken before one that could have come from either end.
    for (const Move move : {Move::kWithinSwitch, Move::kToKnownPort, Move::kAny})
      std::erase_if(open_, [&](const LocatedCable* cable) { return take_move(*cable, move); });
    result_.missing = open_.size();
    take_absent_switches();
    for (const LocatedCable* const cable : open_) depart(DepartureKind::kMissing, *cable, 0);
    find_unplanned();
    return std::move(result_);
  }

 private:
  enum class Move : std::uint8_t { kWithinSwitch, kToKnownPort, kAny };

  [[nodiscard]] NodeId node_at(PortId port) const { return port.valid() ? fabric_.port(port).node : NodeId(); }
  [[nodiscard]] bool is_at_switch(PortId port) const { return port.valid() && fabric_.switch_at(port).valid(); }
  [[nodiscard]] bool has_open_cable(PortId port) const {
    return panel_.far_socket(port).valid() && !is_explained_[port];
  }

  void explain(PortId port) {
    is_explained_[port] = true;
    is_explained_[panel_.far_socket(port)] = true;
  }

  Departure& depart(DepartureKind kind, const LocatedCable& cable, std::size_t first) {
    const auto end = [&](std::size_t i) { return FoundEnd{cable.row->ends[i], cable.ports[i]}; };
    return result_.departures.emplace_back(Departure{.kind = kind,
                                                     .ends = {end(first), end(1 - first)},
                                                     .actual = panel_.far_socket(cable.ports[first]),
                                                     .origin = to_string(cable.row->origin)});
  }

  /// The end that should stay where it is: one whose cable only needs another port of the same switch, or a host's.
  [[nodiscard]] std::size_t end_to_keep(const LocatedCable& cable) const {
    const auto merit = [&](std::size_t i) {
      const PortId port = cable.ports[i];
      return std::tuple(has_open_cable(port), node_at(panel_.far_socket(port)) == node_at(cable.ports[1 - i]),
                        !is_at_switch(port));
    };
    return merit(1) > merit(0) ? 1 : 0;
  }

  void find_swaps() {
    std::map<PortId, PortId> meant;
    for (const LocatedCable* const cable : open_) {
      if (cable->ports[0].valid() && cable->ports[1].valid())
        meant.insert({{cable->ports[0], cable->ports[1]}, {cable->ports[1], cable->ports[0]}});
    }
    std::set<std::pair<PortId, PortId>> partners;
    std::erase_if(open_, [&](const LocatedCable* cable) {
      if (partners.erase(std::minmax(cable->ports[0], cable->ports[1])) > 0) return true;
      const std::size_t kept = end_to_keep(*cable);
      const PortId a = cable->ports[kept];
      const PortId b = cable->ports[1 - kept];
      if (!has_open_cable(a) || !has_open_cable(b)) return false;
      const PortId c = panel_.far_socket(b);
      const PortId d = panel_.far_socket(a);
      if (!meant.contains(c) || meant[c] != d) return false;
      depart(DepartureKind::kSwapped, *cable, kept).other = {c, d};
      partners.insert(std::minmax(c, d));
      explain(a);
      explain(b);
      result_.mismatched += 2;
      return true;
    });
  }

  bool take_move(const LocatedCable& cable, Move move) {
    const std::size_t kept = end_to_keep(cable);
    const PortId port = cable.ports[kept];
    const PortId target = cable.ports[1 - kept];
    if (!has_open_cable(port) || (move != Move::kAny && !target.valid())) return false;
    if (move == Move::kWithinSwitch && node_at(panel_.far_socket(port)) != node_at(target)) return false;
    depart(DepartureKind::kMoved, cable, kept);
    explain(port);
    ++result_.mismatched;
    return true;
  }

  /// What would have to be there for this end to be: a device, or a blade of one.
  [[nodiscard]] std::optional<std::string> absent_unit(const LocatedCable& cable, std::size_t i) const {
    const PlannedEnd& end = cable.row->ends[i];
    if (cable.ports[i].valid()) return std::nullopt;
    const std::vector<NodeId>& nodes = panel_.nodes_called(end.device);
    if (nodes.empty()) return end.device;
    const PortWords words = parse_port(end, cable.row->origin);
    if (!words.is_slot || words.part.empty() || !fabric_.as_switch(nodes.front()).valid()) return std::nullopt;
    return fmt::format("{}/L{:0>2}", end.device, words.part.substr(1));
  }

  [[nodiscard]] bool has_hosts(SwitchId id) const {
    return std::ranges::any_of(fabric_.ports(id).to_vector(), [&](PortId port) {
      return fabric_.port(port).peer.valid() && !fabric_.peer_switch(port).valid() &&
             !fabric_.is_aggregation_link(port);
    });
  }

  using UnitEnds = std::vector<std::pair<const LocatedCable*, std::size_t>>;

  /// A plan does not say what a device is. A host has few ports, names its adapters, and is cabled to leaves.
  [[nodiscard]] bool seems_a_switch(const UnitEnds& ends) const {
    constexpr std::size_t kMostHostPorts = 16;
    bool leads_beyond_leaves = false;
    bool is_dual_port = ends.size() <= 2;
    for (const auto& [cable, i] : ends) {
      const PortWords words = parse_port(cable->row->ends[i], cable->row->origin);
      if (words.is_cage || (words.is_slot && !words.part.empty())) return true;
      if (!words.part.empty() || words.numbers.empty()) return false;
      if (std::ranges::max(words.numbers) > kMostHostPorts || (cable->row->is_by_number && words.numbers[0] > 2))
        return true;
      is_dual_port = is_dual_port && std::ranges::max(words.numbers) <= 2;
      const PortId far = cable->ports[1 - i];
      leads_beyond_leaves =
          leads_beyond_leaves || (far.valid() && (!is_at_switch(far) || !has_hosts(fabric_.switch_at(far))));
    }
    const auto leads_to = [&](const auto& end) { return node_at(end.first->ports[1 - end.second]); };
    std::set<NodeId> neighbours;
    for (const auto& end : ends) neighbours.insert(leads_to(end));
    if (is_dual_port && neighbours.size() == 1) return false;  // such as storage on a spine
    return ends.size() > 1 && (leads_beyond_leaves || (neighbours.size() > 1 && lead_to_uplinks(ends)));
  }

  /// Whether the far ports have numbers that leaves use for uplinks or, failing that, lie beside such ports.
  [[nodiscard]] bool lead_to_uplinks(const UnitEnds& ends) const {
    for (const std::size_t reach : {0U, 1U}) {
      std::ptrdiff_t balance = 0;
      for (const auto& [cable, i] : ends) {
        if (!is_at_switch(cable->ports[1 - i])) continue;
        const std::size_t number = fabric_.port(cable->ports[1 - i]).number.index();
        balance += uplinks_less_hosts_[number - reach] + uplinks_less_hosts_[number + reach];
      }
      if (balance != 0) return balance > 0;
    }
    return true;
  }

  void count_uses_of_leaf_ports() {
    for (const SwitchId id : fabric_.switches()) {
      if (!has_hosts(id)) continue;
      for (const PortId port : fabric_.ports(id)) {
        if (fabric_.port(port).peer.valid())
          uplinks_less_hosts_[fabric_.port(port).number.index()] += fabric_.peer_switch(port).valid() ? 1 : -1;
      }
    }
  }

  void take_absent_switches() {
    std::map<std::string, std::pair<std::string, UnitEnds>> units;
    for (const LocatedCable* const cable : open_) {
      for (std::size_t i = 0; i < 2; ++i) {
        if (const std::optional name = absent_unit(*cable, i))
          units.try_emplace(Panel::key_of(*name), *name, UnitEnds()).first->second.second.emplace_back(cable, i);
      }
    }
    if (!units.empty()) count_uses_of_leaf_ports();
    std::erase_if(units, [&](const auto& unit) { return !seems_a_switch(unit.second.second); });
    std::set<const LocatedCable*> taken;
    for (const auto& [key, unit] : units) {
      AbsentSwitch& absent = result_.absent_switches.emplace_back(
          AbsentSwitch{.name = unit.first, .origin = to_string(unit.second.front().first->row->origin)});
      for (const auto& [cable, i] : unit.second) {
        taken.insert(cable);
        const PlannedEnd& far = cable->row->ends[1 - i];
        const std::optional far_unit = absent_unit(*cable, 1 - i);
        if (is_at_switch(cable->ports[1 - i])) {
          absent.ports.push_back(cable->ports[1 - i]);
        } else if (!far_unit || !units.contains(Panel::key_of(*far_unit))) {
          const PortWords words = parse_port(far, cable->row->origin);
          const std::string adapter = words.is_slot ? "" : words.part;
          absent.hosts.push_back(adapter.empty()
                                     ? far.device
                                     : far.device + " " +
                                           far.port.substr(lower_case(far.port).rfind(adapter), adapter.size()));
        }
      }
    }
    std::erase_if(open_, [&](const LocatedCable* cable) { return taken.contains(cable); });
  }

  void find_unplanned() {
    IdVector<NodeId, bool> is_in_plan(fabric_.nodes().size());
    std::array<bool, 2> has_kind{};  // cables of hosts, and between switches
    for (const LocatedCable& cable : cables_) {
      const auto [a, b] = cable.ports;
      if (a.valid() && b.valid()) has_kind[is_at_switch(a) && is_at_switch(b) ? 1 : 0] = true;
      for (const PortId port : {a, b}) {
        if (port.valid()) is_in_plan[node_at(port)] = true;
      }
    }
    for (const PortId port : fabric_.switch_ports()) {
      if (!has_open_cable(port) || !is_in_plan[node_at(port)] || panel_.is_internal(port)) continue;
      if (!has_kind[is_at_switch(panel_.far_socket(port)) ? 1 : 0]) continue;
      result_.unplanned.push_back(port);
      explain(port);
    }
  }

  const Fabric& fabric_;
  const Panel& panel_;
  std::vector<LocatedCable> cables_;
  std::vector<const LocatedCable*> open_;
  IdVector<PortId, bool> is_explained_;                             // both ends of a cable that is there
  std::array<std::ptrdiff_t, kMaxPorts + 2> uplinks_less_hosts_{};  // by port number
  Comparison result_;
};

}  // namespace

Comparison compare(const Fabric& captured, const Plan& plan, const std::vector<std::string>& adapters,
                   Warnings& warnings) {
  std::optional<Fabric> storage;
  const Fabric& fabric = as_cabled(captured, storage);
  Panel panel(fabric, adapters);
  Comparison result = PlanComparer(fabric, panel, locate(fabric, plan, panel, warnings)).compare();
  if (std::ranges::count(result.is_planned, true) == 0 && !plan.cables.empty()) {
    warnings.add(
        plan.cables.front().origin,
        fmt::format(
            "no device of the plan, such as {}, is in the fabric; --node-name-map can name switches that have no name",
            excerpt(plan.cables.front().ends[0].device)));
  }
  return result;
}

}  // namespace ibweave::cabling
