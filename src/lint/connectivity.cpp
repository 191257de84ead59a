// What is cut off, and what one failure would cut off.
#include <algorithm>

#include <fmt/core.h>

#include "fabric/planes.h"
#include "lint/checks.h"
#include "support/assert.h"
#include "support/text.h"

namespace ibweave::lint {
namespace {

/// A part of the graph that hangs on one switch.
struct HangingPart {
  std::size_t hosts = 0;
  Channel way_in;  ///< from that switch
  bool by_one_cable = false;
};

/// For each switch, the parts with hosts that remain without it, by Hopcroft and Tarjan's depth-first search for
/// cut vertices and bridges. O(channels).
class CutVertexSearch {
 public:
  explicit CutVertexSearch(const SwitchGraph& graph) : graph_(graph), visits_(graph.vertices().size()) {
    parts_.assign(graph.vertices().size(), {});
    enter(Vertex(0), Channel());
    while (!stack_.empty()) step();
  }

  [[nodiscard]] const std::vector<HangingPart>& parts(Vertex v) const { return parts_[v]; }

 private:
  struct Visit {
    std::size_t order = 0;  // from 1
    std::size_t low = 0;    // the earliest switch that a cable from its subtree leads back to
    std::size_t hosts = 0;  // in its subtree
    std::size_t next = 0;
    Channel way_back;
  };

  void enter(Vertex v, Channel way_back) {
    ++entered_;
    visits_[v] = {entered_, entered_, graph_.hosts(v).size(), 0, way_back};
    stack_.push_back(v);
  }

  void step() {
    const Vertex v = stack_.back();
    Visit& visit = visits_[v];
    if (visit.next == graph_.out(v).size()) return leave(v);
    const Channel c = graph_.out(v)[visit.next++];
    if (visits_[graph_.to(c)].order == 0) return enter(graph_.to(c), graph_.reverse(c));
    if (c != visit.way_back) visit.low = std::min(visit.low, visits_[graph_.to(c)].order);
  }

  void leave(Vertex v) {
    stack_.pop_back();
    const Visit& visit = visits_[v];
    if (stack_.empty()) return;
    Visit& parent = visits_[stack_.back()];
    const bool bridge = visit.low > parent.order;
    std::size_t rest = graph_.host_count() - graph_.hosts(v).size();
    for (const HangingPart& part : parts_[v]) rest -= part.hosts;
    if (rest > 0) parts_[v].push_back({rest, visit.way_back, bridge});
    if (visit.low >= parent.order && visit.hosts > 0) {
      parts_[stack_.back()].push_back({visit.hosts, graph_.reverse(visit.way_back), bridge});
    }
    parent.low = std::min(parent.low, visit.low);
    parent.hosts += visit.hosts;
  }

  const SwitchGraph& graph_;
  IdVector<Vertex, Visit> visits_;
  IdVector<Vertex, std::vector<HangingPart>> parts_;
  std::vector<Vertex> stack_;
  std::size_t entered_ = 0;
};

/// In a connected graph. Parallel cables make none.
bool has_cycle(const SwitchGraph& graph) {
  std::size_t neighbours = 0;
  for (const std::vector<Vertex>& own : topology::all_neighbours(graph)) neighbours += own.size();
  return neighbours >= 2 * graph.vertices().size();
}

void add_single_points(const SwitchGraph& graph, Vertex v, std::vector<HangingPart> parts,
                       std::vector<LintCase>& cases) {
  const Fabric& fabric = graph.fabric();
  const auto add = [&](const std::string& what, std::size_t hosts, std::string fix, PortId port) {
    cases.push_back({.message = fmt::format("{} is the only way to {}", what, counted(hosts, "host")),
                     .fix = std::move(fix),
                     .ends = ends_of(fabric, port),
                     .harm = static_cast<double>(hosts)});
  };
  if (parts.empty()) return;
  for (const HangingPart& part : parts) {
    const auto own = std::pair(part.hosts, graph.to(part.way_in));
    const PortId port = graph.port(graph.reverse(part.way_in));
    if (part.by_one_cable && own < std::pair(graph.host_count() - part.hosts, v)) {
      add("the cable from " + name_of_cable(fabric, port), part.hosts, "lay a second cable, best to another switch",
          port);
    }
  }
  parts.erase(std::ranges::max_element(parts, {}, &HangingPart::hosts));
  if (parts.empty() || (parts.size() == 1 && parts.front().by_one_cable)) return;
  std::size_t hosts = 0;
  for (const HangingPart& part : parts) hosts += part.hosts;
  const Channel way_in = parts.front().way_in;
  add("the switch " + name_of(fabric, graph.switch_of(v)), hosts,
      fmt::format("cable {} to another switch too", name_of(fabric, graph.switch_of(graph.to(way_in)))),
      graph.port(way_in));
}

}  // namespace

void check_single_points(const SwitchGraph& graph, Findings& findings) {
  IBWEAVE_ASSERT(is_connected(graph));
  const CutVertexSearch finder(graph);
  std::vector<LintCase> cases;
  for (const Vertex v : graph.vertices()) add_single_points(graph, v, finder.parts(v), cases);
  double exposed = 0;
  for (const LintCase& one : cases) exposed += one.harm;
  // A fabric that was built without redundancy has nothing wrong with it.
  const bool exception = 2 * exposed < static_cast<double>(graph.host_count()) && has_cycle(graph);
  for (LintCase& one : cases) {
    findings.add(LintKind::kSinglePointOfFailure, exception ? Severity::kWarning : Severity::kNote, std::move(one));
  }
}

void check_depth(const SwitchGraph& graph, Findings& findings) {
  constexpr std::size_t kMostHops = 63;  // a directed route has 64 places, and the first is unused
  constexpr std::size_t kSweeps = 4;     // each from where the last ended: exact on trees and grids, else a lower bound
  if (graph.vertices().size() < kMostHops) return;
  Vertex near;
  Vertex far(0);
  std::size_t hops = 0;
  for (std::size_t sweep = 0; sweep < kSweeps; ++sweep) {
    near = far;
    const BreadthFirst<Vertex> search = search_from(graph, {&near, 1});
    far = search.order.back();
    hops = search.hops[far];
    if (2 * hops + 2 <= kMostHops) return;
  }
  for (const Vertex end : {near, far}) hops += graph.hosts(end).empty() ? 0U : 1U;
  if (hops <= kMostHops) return;
  const Fabric& fabric = graph.fabric();
  findings.add(
      LintKind::kTooDeep, Severity::kWarning,
      {.message = fmt::format("the fabric is {} hops deep, from {} to {}, but a subnet manager reaches only "
                              "nodes under 64 hops away",
                              hops, name_of(fabric, graph.switch_of(near)), name_of(fabric, graph.switch_of(far))),
       .fix = "add cables that shorten the way, or run every subnet manager near the middle"});
}

void check_islands(const Fabric& fabric, Findings& findings) {
  const Islands& islands = fabric.islands();
  if (islands.switches.empty()) return;
  for (const EndpointId id : fabric.hosts_in_every_plane()) {
    const PortId port = fabric.endpoint(id).port;
    if (fabric.endpoint(id).home.valid() || fabric.port(port).peer < port) continue;
    findings.add(
        LintKind::kIsland, Severity::kError,
        {name_of_cable(fabric, port) + " reaches no switch", "plug both ends into switches", ends_of(fabric, port)});
  }
  const std::vector<std::size_t> planes = main_planes(fabric);
  for (std::size_t i = 0; i < islands.switches.size(); ++i) {
    if (std::ranges::count(planes, i) > 0) continue;
    const std::size_t hosts = islands.hosts[i];
    // The gap that a lone switch has left is no second finding.
    const SwitchId first = islands.switches[i].front();
    const auto could_fill = [&](const LintCase& gap) {
      return gap.ends.size() + hosts <= fabric.node(first).port_count;
    };
    if (islands.switches[i].size() == 1) findings.withdraw(LintKind::kMissingSwitch, could_fill);
    const std::size_t others = islands.switches[i].size() - 1;
    findings.add(
        LintKind::kIsland, hosts > 0 ? Severity::kError : Severity::kWarning,
        {.message = fmt::format("no cable leads from the main fabric to {}{}, with {}", name_of(fabric, first),
                                others == 0 ? "" : " and " + counted(others, "more switch"), counted(hosts, "host")),
         .fix = "restore the uplinks; if it is another subnet, give it a file of its own",
         .ends = ends_of(fabric, first_cable(fabric, Fabric::node_of(first))),
         .harm = static_cast<double>(hosts),
         .is_of_node = true});
  }
}

}  // namespace ibweave::lint
