// What differs between two captures of a fabric. Nodes are matched by GUID or else, as replaced parts, by a unique
// name.
#include <map>
#include <set>

#include <fmt/core.h>

#include "lint/checks.h"
#include "support/text.h"

namespace ibweave::lint {
namespace {

/// One of the two fabrics, with each node's counterpart in the other.
struct Side {
  explicit Side(const Fabric& capture) : fabric(capture), twin(fabric.nodes().size()) {}

  [[nodiscard]] PortId peer(PortId port) const { return port.valid() ? fabric.port(port).peer : PortId(); }
  [[nodiscard]] bool is_matched(PortId port) const { return twin[fabric.port(port).node].valid(); }
  [[nodiscard]] PortId counterpart(PortId port, const Side& other) const {
    return is_matched(port) ? other.fabric.port_id(twin[fabric.port(port).node], fabric.port(port).number) : PortId();
  }
  [[nodiscard]] bool has_same_cable(PortId port, const Side& other) const {
    const PortId there = other.peer(counterpart(port, other));
    return there.valid() && there == counterpart(peer(port), other);
  }

  /// The unmatched nodes by description; none where several share one.
  [[nodiscard]] std::map<std::string_view, NodeId> unmatched() const {
    std::map<std::string_view, NodeId> by_name;
    for (const NodeId id : fabric.nodes()) {
      if (twin[id].valid() || has_factory_name(fabric.node(id))) continue;
      const auto [entry, is_new] = by_name.try_emplace(fabric.node(id).description, id);
      if (!is_new) entry->second = NodeId();
    }
    return by_name;
  }

  const Fabric& fabric;
  IdVector<NodeId, NodeId> twin;
  std::set<PortId> explained;  ///< ends of cables that have moved
};

class ChangeLister {
 public:
  ChangeLister(const Fabric& old, const Fabric& now, Findings& findings) : findings_(findings), old_(old), now_(now) {}

  void list() {
    match_nodes();
    // An adapter keeps its cable, so its end says best where that went.
    for (const bool from_second_end : {true, false}) {
      for (const PortId cable : old_.fabric.cables()) find_move(from_second_end ? old_.peer(cable) : cable);
    }
    for (const PortId cable : old_.fabric.cables()) {
      if (old_.has_same_cable(cable, now_)) compare_rates(cable);
    }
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

  void match_nodes() {
    for (const NodeId id : old_.fabric.nodes()) {
      old_.twin[id] = now_.fabric.find_node(old_.fabric.node(id).guid);
      if (old_.twin[id].valid()) now_.twin[old_.twin[id]] = id;
    }
    const std::map<std::string_view, NodeId> newcomers = now_.unmatched();
    for (const auto& [name, id] : old_.unmatched()) {
      const NodeId successor = newcomers.contains(name) ? newcomers.at(name) : NodeId();
      if (!id.valid() || !successor.valid()) continue;
      old_.twin[id] = successor;
      now_.twin[successor] = id;
      findings_.add(
          LintKind::kReplaced, Severity::kNote,
          {.message = fmt::format("{} was {} and is now {}", quoted_description(now_.fabric.node(successor)),
                                  to_string(old_.fabric.node(id).guid), to_string(now_.fabric.node(successor).guid)),
           .fix = "update the files that list its GUID",
           .ends = ends_of(now_.fabric, first_cable(now_.fabric, successor))});
    }
  }

  void find_move(PortId kept) {
    const PortId port = old_.counterpart(kept, now_);
    if (!now_.peer(port).valid() || old_.has_same_cable(kept, now_)) return;
    if (old_.explained.contains(kept) || now_.explained.contains(port)) return;
    if (!old_.is_matched(old_.peer(kept)) || !now_.is_matched(now_.peer(port))) return;
    old_.explained.insert({kept, old_.peer(kept)});
    now_.explained.insert({port, now_.peer(port)});
    findings_.add(
        LintKind::kMoved, Severity::kWarning,
        {.message = fmt::format("{}, which led to {}", name_of_cable(now_.fabric, port),
                                name_of(old_.fabric, old_.peer(kept))),
         .fix = fmt::format("unless this was meant, move the end at {} back", name_of(now_.fabric, now_.peer(port))),
         .ends = ends_of(now_.fabric, port),
         .other_ends = ends_of(old_.fabric, kept)});
  }

  void compare_rates(PortId cable) {
    const PortId port = old_.counterpart(cable, now_);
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
                   .harm = 1 - after / before});
  }

  /// What only `one` has. A node stands for all its cables.
  void list_unmatched(const Side& one, const Side& other, LintKind kind) {
    const bool lost = kind == LintKind::kLost;
    const auto add = [&](std::string what, PortId port, std::size_t cables) {
      if (lost) known_.insert(key(ends_of(one.fabric, port), false));
      findings_.add(kind, lost ? Severity::kWarning : Severity::kNote,
                    {.message = std::move(what),
                     .fix = lost ? "unless this was meant, check power and cables" : "none, if this was meant",
                     .ends = ends_of(one.fabric, port),
                     .harm = static_cast<double>(cables)});
    };
    for (const NodeId id : one.fabric.nodes()) {
      if (one.twin[id].valid()) continue;
      std::size_t cables = 0;
      for (const PortId port : one.fabric.ports(id)) cables += one.peer(port).valid() ? 1U : 0U;
      const PortId first = first_cable(one.fabric, id);
      const bool is_switch = one.fabric.as_switch(id).valid();
      add(fmt::format("the {} {}, {}", is_switch ? "switch" : "adapter", name_of(one.fabric, id),
                      cables == 1 ? "on " + name_of(one.fabric, one.peer(first)) : "with " + counted(cables, "cable")),
          first, cables);
    }
    for (const PortId cable : one.fabric.cables()) {
      const bool both_stay = one.is_matched(cable) && one.is_matched(one.peer(cable));
      if (!both_stay || one.explained.contains(cable) || one.has_same_cable(cable, other)) continue;
      add("the cable from " + name_of_cable(one.fabric, cable), cable, 1);
    }
  }

  Findings& findings_;
  Side old_;
  Side now_;
  std::set<CableKey> known_;  // lost or slowed
};

}  // namespace

void list_changes(const Fabric& old, const Fabric& now, Findings& findings) { ChangeLister(old, now, findings).list(); }

}  // namespace ibweave::lint
