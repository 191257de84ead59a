// Finds the fewest mishaps that explain the surplus and the missing cables.
#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "lint/checks.h"

namespace ibweave::lint {
namespace {

class Explainer {
 public:
  Explainer(const SwitchGraph& graph, const topology::Miswiring& wiring,
            const IdVector<SwitchId, std::size_t>& level_of, topology::PortConventions& conventions, Findings& findings)
      : graph_(graph),
        fabric_(graph.fabric()),
        level_of_(level_of),
        conventions_(conventions),
        findings_(findings),
        gaps_(wiring.gaps),
        gaps_at_(graph.vertices().size()),
        surplus_at_(graph.vertices().size()) {
    for (const Channel c : wiring.surplus) add_surplus(graph.port(c));
    for (const Vertex v : graph.vertices()) {
      for (const PortId id : fabric_.ports(graph.switch_of(v))) {
        if (fabric_.peer_switch(id) == graph.switch_of(v) && id < peer(id)) add_surplus(id);
      }
    }
    for (const topology::CableGap& gap : gaps_) {
      if (gap.doubtful) continue;
      gaps_at_[gap.near].insert(gap.far);
      gaps_at_[gap.far].insert(gap.near);
    }
  }

  std::vector<PortId> explain() && {
    for (const auto attempt : {&Explainer::try_swap, &Explainer::try_swap_with_host, &Explainer::try_moved_end}) {
      for (const PortId cable : surplus_) {
        for (const PortId kept : {cable, peer(cable)}) try_each_gap(kept, attempt);
      }
    }
    for (const PortId cable : surplus_) {
      if (is_open(cable)) report_surplus(cable, Severity::kWarning, "", fix_for_surplus(cable));
    }
    for (const topology::CableGap& gap : gaps_) {
      if (!gap.far.valid()) {
        report_short_switch(gap.near);
      } else if (gap.doubtful || close_gap(gap.near, gap.far)) {
        report_missing(gap);
      }
    }
    return std::move(misplaced_hosts_);
  }

 private:
  [[nodiscard]] PortId peer(PortId port) const { return fabric_.port(port).peer; }
  [[nodiscard]] Vertex vertex_at(PortId port) const { return graph_.vertex_of(fabric_.switch_at(port)); }
  [[nodiscard]] std::string name(Vertex v) const { return name_of(fabric_, graph_.switch_of(v)); }
  [[nodiscard]] std::size_t level_at(PortId port) const { return level_of_[fabric_.switch_at(port)]; }
  [[nodiscard]] bool is_open(PortId port) const { return surplus_at_[vertex_at(port)].contains(port); }

  void add_surplus(PortId cable) {
    surplus_.push_back(cable);
    for (const PortId end : {cable, peer(cable)}) surplus_at_[vertex_at(end)].insert(end);
  }

  void close_surplus(PortId cable) {
    for (const PortId end : {cable, peer(cable)}) surplus_at_[vertex_at(end)].erase(end);
  }

  bool close_gap(Vertex a, Vertex b) {
    if (!gaps_at_[a].contains(b)) return false;
    gaps_at_[a].erase(gaps_at_[a].find(b));
    gaps_at_[b].erase(gaps_at_[b].find(a));
    return true;
  }

  /// An attempt asks whether the surplus cable at `kept` was meant to lead to `target`, and reports it if so.
  void try_each_gap(PortId kept, bool (Explainer::*attempt)(PortId kept, Vertex target)) {
    if (!is_open(kept)) return;
    for (const Vertex target : gaps_at_[vertex_at(kept)]) {
      if (!(this->*attempt)(kept, target)) continue;
      close_surplus(kept);
      close_gap(vertex_at(kept), target);
      return;
    }
  }

  bool try_swap(PortId kept, Vertex target) {
    const Vertex wrong_end = vertex_at(peer(kept));
    for (const PortId other : surplus_at_[target]) {
      const Vertex other_kept = vertex_at(peer(other));
      const bool same_gap = other_kept == target || other_kept == vertex_at(kept);
      if (other == kept || other == peer(kept) || same_gap || !close_gap(other_kept, wrong_end)) continue;
      report_swap(kept, peer(other));
      close_surplus(other);
      return true;
    }
    return false;
  }

  /// An uplink and a host's cable have changed places: that makes a sideways cable and a host on a spine.
  bool try_swap_with_host(PortId kept, Vertex target) {
    const bool among_leaves = level_at(kept) == 0 && level_at(peer(kept)) == 0;
    if (!among_leaves || level_of_[graph_.switch_of(target)] == 0) return false;
    const bool spine_is_full = !conventions_.free_port(target, vertex_at(kept)).valid();
    const auto hosts = graph_.hosts(target);
    const auto host = std::ranges::find_if(hosts, [&](EndpointId id) {
      const PortId port = peer(fabric_.endpoint(id).port);
      return std::ranges::count(misplaced_hosts_, port) == 0 &&
             (hosts.size() == 1 || spine_is_full || conventions_.is_conventional(port, vertex_at(kept)));
    });
    if (host == hosts.end()) return false;
    misplaced_hosts_.push_back(peer(fabric_.endpoint(*host).port));
    report_swap(kept, fabric_.endpoint(*host).port);
    return true;
  }

  bool try_moved_end(PortId kept, Vertex target) {
    const Vertex v = vertex_at(kept);
    const PortId vacant = conventions_.free_port(v, target);
    if (vacant.valid() && !conventions_.is_conventional(kept, target) && is_vacancy_of_its_own(vacant, kept, target))
      return false;
    const PortId port = conventions_.free_port(target, v);
    conventions_.take(port);
    report_surplus(kept, Severity::kError,
                   fmt::format(", while a cable from {} to {} is missing", name(v), name(target)),
                   fmt::format("move the end at {} to {}", name_of(fabric_, peer(kept)),
                               port.valid() ? name_of(fabric_, port) : name(target) + ", which has no free port"));
    return true;
  }

  /// Whether the missing cable has left a hole at `vacant`, so that the surplus one at `kept` is another matter.
  [[nodiscard]] bool is_vacancy_of_its_own(PortId vacant, PortId kept, Vertex target) const {
    if (conventions_.is_conventional(vacant, target)) return true;
    const IdRange<Channel> cables = graph_.out(vertex_at(kept));
    const PortId first = graph_.port(cables[0]);
    const bool last_of_a_run = kept == graph_.port(cables[cables.size() - 1]) && kept == first + cables.size();
    return last_of_a_run && first < vacant && vacant < kept;
  }

  /// The wiring cannot tell which of several parallel cables is wrong.
  [[nodiscard]] bool has_twin(PortId port) const {
    return fabric_.switch_at(port).valid() &&
           topology::channels_between(graph_, vertex_at(port), vertex_at(peer(port))).size() > 1;
  }

  void report_swap(PortId one, PortId other) {
    if (has_twin(one) && !has_twin(other) && fabric_.switch_at(other).valid()) std::swap(one, other);
    findings_.add(LintKind::kSwappedCables, Severity::kError,
                  {.message = fmt::format("{}, and {}", name_of_cable(fabric_, one), name_of_cable(fabric_, other)),
                   .fix = fmt::format("exchange the ends at {} and {}", name_of(fabric_, peer(one)),
                                      name_of(fabric_, peer(other))),
                   .ends = ends_of(fabric_, one),
                   .other_ends = ends_of(fabric_, other)});
  }

  [[nodiscard]] std::string fix_for_surplus(PortId cable) const {
    for (const PortId end : {cable, peer(cable)}) {
      const Vertex v = vertex_at(end);
      const bool lifeline = v != vertex_at(peer(end)) && surplus_at_[v].size() >= graph_.out(v).size();
      if (lifeline) return fmt::format("cable {} as its peers are, and only then unplug this", name(v));
    }
    return "unplug it";
  }

  void report_surplus(PortId port, Severity severity, const std::string& remark, std::string fix) {
    const auto [low, high] = std::minmax({level_at(port), level_at(peer(port))});
    LintKind kind = LintKind::kStrayCable;
    std::string cause =
        has_twin(port) ? "is one more than such switches have between them" : "fits no pattern of the fabric";
    if (vertex_at(port) == vertex_at(peer(port))) {
      kind = LintKind::kLoopbackCable;
      cause = "joins a switch to itself";
    } else if (low == high && conventions_.knows_levels()) {
      kind = LintKind::kSidewaysCable;
      cause = low == 0 ? "joins two leaves" : fmt::format("joins two switches of level {}", low + 1);
    } else if (low + 1 < high) {
      cause = "skips a level";
    } else if (low < high && !has_twin(port)) {
      cause = low == 0 ? "leads into another pod" : "leads into another plane";
    }
    findings_.add(kind, severity,
                  {.message = fmt::format("{} {}{}", name_of_cable(fabric_, port), cause, remark),
                   .fix = std::move(fix),
                   .ends = ends_of(fabric_, port)});
  }

  void report_missing(const topology::CableGap& gap) {
    const auto [near, far] = conventions_.take_free_ports(gap.near, gap.far);
    // Where no port is free, it is likelier that the switches were too small than that a cable has gone.
    if (!near.valid() && gap.doubtful) return;
    const std::size_t left = topology::channels_between(graph_, gap.near, gap.far).size();
    const std::string state = left == 0 ? "" : fmt::format(", beside the {} that these switches have", left);
    const auto lacking = static_cast<double>(std::ranges::count(gaps_, gap.near, &topology::CableGap::near));
    findings_.add(
        LintKind::kMissingCable, near.valid() && !gap.doubtful ? Severity::kWarning : Severity::kNote,
        {.message = fmt::format("no cable from {} to {}{}", near.valid() ? name_of(fabric_, near) : name(gap.near),
                                far.valid() ? name_of(fabric_, far) : name(gap.far), state),
         .fix = near.valid() ? "reseat or replace the cable at these free ports, or lay one"
                             : "one of the two has no free port: see what took the cable's place",
         .ends = ends_of(fabric_, near, far),
         .harm = lacking / static_cast<double>(graph_.out(gap.near).size()) + (left == 0 ? 1 : 0)});
  }

  void report_short_switch(Vertex v) {
    if (!conventions_.free_port(v, v).valid()) return;
    findings_.add(LintKind::kMissingCable, Severity::kNote,
                  {.message = fmt::format("{} has fewer cables to other switches than its peers", name(v)),
                   .fix = "look for a dead cable in its free ports"});
  }

  const SwitchGraph& graph_;
  const Fabric& fabric_;
  const IdVector<SwitchId, std::size_t>& level_of_;
  topology::PortConventions& conventions_;
  Findings& findings_;
  const std::vector<topology::CableGap>& gaps_;
  std::vector<PortId> surplus_;
  // What is not explained yet, at both ends.
  IdVector<Vertex, std::multiset<Vertex>> gaps_at_;
  IdVector<Vertex, std::set<PortId>> surplus_at_;
  std::vector<PortId> misplaced_hosts_;
};

}  // namespace

std::vector<PortId> explain_miswiring(const SwitchGraph& graph, const topology::Miswiring& wiring,
                                      const IdVector<SwitchId, std::size_t>& level_of,
                                      topology::PortConventions& conventions, Findings& findings) {
  return Explainer(graph, wiring, level_of, conventions, findings).explain();
}

}  // namespace ibweave::lint
