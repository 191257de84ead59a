// What differs between two captures of a fabric.
#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "fabric/chassis.h"
#include "graph/components.h"
#include "lint/checks.h"
#include "lint/counterparts.h"
#include "support/text.h"

namespace ibweave::lint {
namespace {

/// The lost switches that one fault explains: the chips of a slot or a box, and what could be reached only through
/// them.
std::vector<std::vector<SwitchId>> group_lost_switches(const CaptureSide& old) {
  const Fabric& fabric = old.fabric;
  DisjointSets<SwitchId> together(fabric.switches().size());
  const auto is_lost = [&](SwitchId id) { return id.valid() && !old.is_kept[Fabric::node_of(id)]; };
  std::map<std::pair<std::string_view, std::string_view>, SwitchId> slots;
  for (const SwitchId id : fabric.switches()) {
    if (!is_lost(id)) continue;
    const ChipName name = chip_name(fabric.node(id));
    if (!name.chassis.empty() && (!name.slot().empty() || fabric.has_planes()))
      together.unite(id, slots.try_emplace({name.chassis, name.slot()}, id).first->second);
    const std::vector<PortId> ports = fabric.ports(id).to_vector();
    const auto leads_to_kept = [&](PortId port) {
      return fabric.peer_switch(port).valid() && !is_lost(fabric.peer_switch(port));
    };
    if (std::ranges::any_of(ports, leads_to_kept)) continue;
    for (const PortId port : ports) {
      if (is_lost(fabric.peer_switch(port))) together.unite(id, fabric.peer_switch(port));
    }
  }
  std::vector<std::vector<SwitchId>> groups = list_components(together, fabric.switches());
  std::erase_if(groups, [&](const std::vector<SwitchId>& group) { return !is_lost(group.front()); });
  return groups;
}

class ChangeLister {
 public:
  ChangeLister(const Fabric& old, const Fabric& now, Findings& findings)
      : findings_(findings), old_(old), now_(now), went_with_(old.nodes().size()) {}

  void list() {
    for (const auto& [was, is] : match_captures(old_, now_)) report_replaced(was, is);
    // An adapter keeps its cable, so its end says best where that went.
    for (const bool from_second_end : {true, false}) {
      for (const PortId cable : old_.fabric.cables()) find_move(from_second_end ? old_.peer(cable) : cable);
    }
    for (const PortId cable : old_.fabric.cables()) {
      if (old_.has_same_cable(cable, now_)) compare_rates(cable);
    }
    // The earlier capture shows whether free ports had a switch.
    findings_.withdraw(LintKind::kMissingSwitch, [&](const LintCase& one) { return is_explained_by_changes(one); });
    for (const std::vector<SwitchId>& group : group_lost_switches(old_)) report_missing_switches(group);
    list_unmatched(old_, now_, LintKind::kLost);
    list_unmatched(now_, old_, LintKind::kAdded);
    for (const LintKind guess : {LintKind::kMissingCable, LintKind::kNarrowLink, LintKind::kSlowLink}) {
      findings_.withdraw(guess, [&](const LintCase& one) {
        return !one.ends.empty() && known_.contains(key(one.ends, guess != LintKind::kMissingCable));
      });
    }
  }

 private:
  using CableKey = std::set<std::pair<Guid, std::size_t>>;

  /// The ports of a missing cable were guessed, so it is known by its nodes.
  static CableKey key(const std::vector<LintEnd>& ends, bool with_ports) {
    CableKey both;
    for (const LintEnd& end : ends) both.emplace(end.guid, with_ports ? end.port : 0);
    return both;
  }

  /// With the GUIDs of the present fabric, where it has the nodes.
  [[nodiscard]] std::vector<LintEnd> ends_of_old(PortId cable) const {
    std::vector<LintEnd> ends = ends_of(old_.fabric, cable);
    for (std::size_t i = 0; i < ends.size(); ++i) {
      const PortId twin = old_.twin[i == 0 ? cable : old_.peer(cable)];
      if (twin.valid()) ends[i].guid = end_at(now_.fabric, twin).guid;
    }
    return ends;
  }

  /// Whether most ports of a guessed switch led to nodes that are still there.
  [[nodiscard]] bool is_explained_by_changes(const LintCase& guess) const {
    const auto led_to_a_kept_node = [&](const LintEnd& end) {
      const PortId port = port_at(now_.fabric, end);
      const PortId peer = port.valid() ? old_.peer(now_.twin[port]) : PortId();
      return peer.valid() && (old_.is_matched(peer) || !old_.fabric.switch_at(peer).valid());
    };
    return 2 * std::ranges::count_if(guess.ends, led_to_a_kept_node) > std::ssize(guess.ends);
  }

  void report_replaced(NodeId was, NodeId is) {
    findings_.add(LintKind::kReplaced, Severity::kNote,
                  {.message = fmt::format("{} was {} and is now {}", quoted_description(now_.fabric.node(is)),
                                          to_string(old_.fabric.node(was).guid), to_string(now_.fabric.node(is).guid)),
                   .fix = "update the files that list its GUID",
                   .ends = ends_of(now_.fabric, first_cable(now_.fabric, is)),
                   .is_of_node = now_.fabric.as_switch(is).valid()});
  }

  void report_missing_switches(const std::vector<SwitchId>& group) {
    const Fabric& fabric = old_.fabric;
    MissingSwitches missing;
    std::vector<NodeId> gone;
    std::size_t taken_over = 0;
    for (const SwitchId id : group) {
      missing.names.push_back(name_of(fabric, id));
      gone.push_back(Fabric::node_of(id));
      for (const PortId port : fabric.ports(id)) {
        const PortId peer = old_.peer(port);
        if (!peer.valid()) continue;
        if (now_.peer(old_.twin[peer]).valid()) ++taken_over;
        if (fabric.switch_at(peer).valid()) {
          if (old_.twin[peer].valid()) missing.ports.push_back(old_.twin[peer]);
          continue;
        }
        if (!old_.is_matched(peer)) gone.push_back(fabric.port(peer).node);
        if (fabric.endpoint(fabric.port(peer).endpoint).is_host() && !now_.peer(old_.twin[peer]).valid())
          missing.hosts.emplace_back(trim(fabric.node(fabric.port(peer).node).description));
      }
    }
    if (2 * taken_over > missing.ports.size()) return;  // another switch has its cables
    LintCase found = describe_missing(now_.fabric, std::move(missing));
    for (const NodeId id : gone) went_with_[id] = found.message;
    findings_.add_missing_switch(Severity::kWarning, std::move(found));
  }

  void find_move(PortId kept) {
    const PortId port = old_.twin[kept];
    if (!now_.peer(port).valid() || old_.has_same_cable(kept, now_)) return;
    if (moved_from_.contains(kept) || moved_to_.contains(port)) return;
    if (!old_.is_matched(old_.peer(kept)) || !now_.is_matched(now_.peer(port))) return;
    moved_from_.insert({kept, old_.peer(kept)});
    moved_to_.insert({port, now_.peer(port)});
    findings_.add(
        LintKind::kMoved, Severity::kWarning,
        {.message = fmt::format("{}, which led to {}", name_of_cable(now_.fabric, port),
                                name_of(old_.fabric, old_.peer(kept))),
         .fix = fmt::format("unless this was meant, move the end at {} back", name_of(now_.fabric, now_.peer(port))),
         .ends = ends_of(now_.fabric, port),
         .other_ends = ends_of_old(kept)});
  }

  void compare_rates(PortId cable) {
    const PortId port = old_.twin[cable];
    const Link& was = old_.fabric.port(cable).link;
    const Link& is = now_.fabric.port(port).link;
    const bool by_rate = was.megabits_per_second() > 0 && is.megabits_per_second() > 0;
    const double before = by_rate ? was.megabits_per_second() : was.width;
    const double after = by_rate ? is.megabits_per_second() : is.width;
    if (after == 0 || after >= before) return;
    known_.insert(key(ends_of(now_.fabric, port), true));
    findings_.add(LintKind::kSlowed, Severity::kWarning,
                  {.message = fmt::format("{} ran at {} and runs at {}", name_of_cable(now_.fabric, port),
                                          to_string(was), to_string(is)),
                   .fix = kReseat,
                   .ends = ends_of(now_.fabric, port),
                   .harm = 1 - after / before,
                   .state = to_string(is)});
  }

  /// What only `one` has. A node stands for all its cables.
  void list_unmatched(const CaptureSide& one, const CaptureSide& other, LintKind kind) {
    const bool lost = kind == LintKind::kLost;
    // A design has no aggregation nodes.
    const bool is_beside_a_design = other.fabric.capture().made_up_guids == MadeUpGuids::kAll;
    for (const NodeId id : one.fabric.nodes()) {
      if (one.is_kept[id]) continue;
      std::size_t cables = 0;
      for (const PortId port : one.fabric.ports(id)) cables += one.peer(port).valid() ? 1U : 0U;
      const PortId first = first_cable(one.fabric, id);
      const bool is_switch = one.fabric.as_switch(id).valid();
      if (!is_switch && is_beside_a_design && first.valid() && one.fabric.is_aggregation_link(first)) continue;
      LintCase found{.message = fmt::format("the {} {}, {}", is_switch ? "switch" : "adapter", name_of(one.fabric, id),
                                            cables == 1 ? "on " + name_of(one.fabric, one.peer(first))
                                                        : "with " + counted(cables, "cable")),
                     .harm = static_cast<double>(cables),
                     .is_of_node = is_switch && !lost};
      if (lost && !is_switch) found.hosts.emplace_back(trim(one.fabric.node(id).description));
      if (lost) found.went_with = went_with_[id];
      add_change(kind, std::move(found), first);
    }
    list_unmatched_cables(one, other, kind);
  }

  void list_unmatched_cables(const CaptureSide& one, const CaptureSide& other, LintKind kind) {
    const bool lost = kind == LintKind::kLost;
    for (const PortId cable : one.fabric.cables()) {
      const bool both_stay = one.is_matched(cable) && one.is_matched(one.peer(cable));
      if (!both_stay || (lost ? moved_from_ : moved_to_).contains(cable) || one.has_same_cable(cable, other)) continue;
      add_change(kind, {.message = "the cable from " + name_of_cable(one.fabric, cable), .harm = 1}, cable);
    }
  }

  void add_change(LintKind kind, LintCase found, PortId cable) {
    const bool lost = kind == LintKind::kLost;
    found.fix = lost ? "unless this was meant, check power and cables" : "none, if this was meant";
    found.ends = lost ? ends_of_old(cable) : ends_of(now_.fabric, cable);
    if (lost) known_.insert(key(found.ends, false));
    findings_.add(kind, lost ? Severity::kWarning : Severity::kNote, std::move(found));
  }

  Findings& findings_;
  CaptureSide old_;
  CaptureSide now_;
  std::set<PortId> moved_from_;  // both ends, in the old fabric
  std::set<PortId> moved_to_;
  IdVector<NodeId, std::string> went_with_;
  std::set<CableKey> known_;  // lost or slowed
};

}  // namespace

void list_changes(const Fabric& old, const Fabric& now, Findings& findings) { ChangeLister(old, now, findings).list(); }

}  // namespace ibweave::lint
