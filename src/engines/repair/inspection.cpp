#include "engines/repair/inspection.h"

#include <algorithm>
#include <functional>
#include <unordered_map>
#include <utility>

#include "deadlock/turn_scan.h"
#include "engines/tuning.h"
#include "support/parallel.h"
#include "support/vectors.h"

namespace ibweave::engines {
namespace {

constexpr std::size_t kRowsPerTask = 16;

/// `gaps` has all bits set where there is to be no entry, and none elsewhere.
IBWEAVE_WIDE_VECTORS void copy_but_for(std::span<const std::uint8_t> gaps, const PortNumber* from,
                                       PortNumber* __restrict to) {
  for (std::size_t i = 0; i < gaps.size(); ++i) to[i] = PortNumber(from[i].index() | gaps[i]);
}

void copy_old_rows(const ForwardingTables& previous, RepairState& state) {
  const SwitchGraph& graph = state.graph;
  std::vector<std::uint8_t> foreign(graph.fabric().top_lid().index() + 1, PortNumber().index());
  for (const Lid lid : state.lids) foreign[lid.index()] = 0;
  parallel_blocks(graph.vertices().size(), kRowsPerTask, [&](std::size_t first, std::size_t last) {
    for (const Vertex v : IdRange<Vertex>(first, last)) {
      const std::span<PortNumber> row = state.tables.row(graph.switch_of(v));
      copy_but_for(foreign, previous.row(graph.switch_of(v)).data(), row.data());
      for (const EndpointId id : graph.endpoints(v)) {
        const Endpoint& endpoint = graph.fabric().endpoint(id);
        for (const Lid lid : endpoint.lids()) row[lid.index()] = endpoint.home_port;
      }
    }
  });
}

deadlock::TurnScan scan_rows(const Survey* survey, const RepairState& state) {
  if (survey == nullptr || survey->counted.hops().tables() != state.tables)
    return deadlock::scan_turns(state.turns, state.tables);
  return deadlock::narrow_scan(survey->turns, survey->scan, survey->counted.hops(), state.turns);
}

bool was_delivered(const ForwardingTables& previous, const SwitchGraph& graph, Lid lid) {
  const Endpoint& owner = graph.fabric().endpoint(graph.fabric().owner(lid));
  return previous.port(owner.home, lid) == owner.home_port;
}

/// Calls `visit(dependency, weight)` for every step of every route that works.
template <class Visit>
void follow_all_routes(const RepairState& state, const NextChannels& entries, Visit visit) {
  using tuning::kPerHostPair;
  const SwitchGraph& graph = state.graph;
  CountedTree tree(graph);
  for (const Lid lid : state.lids) {
    throw_if_stopped();
    tree.load(state, entries, lid);
    for (const Vertex v : graph.vertices()) {
      if (!tree.arrives(v) || v == tree.home) continue;
      const Channel onward = tree.next[graph.to(tree.next[v])];
      if (state.lanes.is_plain()) {
        if (onward.valid()) visit({tree.next[v], onward}, 1 + tree.flow[v] * kPerHostPair);
        continue;
      }
      state.lanes.follow(v, lid, tree.next, [&](const deadlock::ChannelDependency& step, bool from_host) {
        visit(step, from_host && state.is_host(lid) ? static_cast<Load>(graph.hosts(v).size()) * kPerHostPair : 1);
        return true;
      });
    }
  }
}

std::vector<std::uint8_t> dependencies_with_lanes(const RepairState& state) {
  std::vector<std::uint8_t> present(state.dependencies.size());
  follow_all_routes(state, state.entries,
                    [&](const deadlock::ChannelDependency& d, Load) { present[state.dependencies.index_of(d)] = 1; });
  return present;
}

}  // namespace

Inspection inspect(const ForwardingTables& previous, const Survey* survey, RepairState& state) {
  const SwitchGraph& graph = state.graph;
  const bool is_plain = state.lanes.is_plain();
  copy_old_rows(previous, state);
  deadlock::TurnScan scan = scan_rows(survey, state);

  Inspection found{.only_break = IdVector<Lid, Vertex>(scan.dead_ends.size())};
  DestinationTree tree(graph);
  for (const Lid lid : state.lids) {
    // In one lane a forwarding loop shows as a cycle of dependencies. With more, only routes that arrive are followed.
    if (!is_plain) tree.read(state.entries, lid);
    const deadlock::DeadEnds dead_ends = scan.dead_ends[lid];
    if (dead_ends.count > 1 || (!is_plain && tree.has_loop())) found.damaged.push_back(lid);
    if (dead_ends.count == graph.vertices().size() && state.is_host(lid) && !was_delivered(previous, graph, lid))
      ++found.joined;
    found.dead_ends += dead_ends.count - 1;
    if (dead_ends.count != 2) continue;
    const Vertex home = graph.vertex_of(graph.fabric().endpoint(graph.fabric().owner(lid)).home);
    found.only_break[lid] = Vertex(dead_ends.sum - home.index());
  }
  for (const Channel c : graph.channels()) {
    if (!scan.is_used[c] && !scan.is_used[graph.reverse(c)]) found.returned.push_back(c);
  }
  found.is_unsafe = !state.dependencies.assign(is_plain ? std::move(scan.taken) : dependencies_with_lanes(state));
  return found;
}

std::vector<deadlock::ChannelDependency> dependencies_by_use(const RepairState& state, const NextChannels& entries) {
  using Use = std::pair<Load, deadlock::ChannelDependency>;
  std::unordered_map<std::size_t, Use> uses;
  follow_all_routes(state, entries, [&](const deadlock::ChannelDependency& d, Load weight) {
    uses.try_emplace(state.dependencies.index_of(d), 0, d).first->second.first += weight;
  });
  std::vector<Use> sorted;
  sorted.reserve(uses.size());
  for (const auto& entry : uses) sorted.push_back(entry.second);
  std::ranges::sort(sorted, std::greater());
  std::vector<deadlock::ChannelDependency> dependencies(sorted.size());
  std::ranges::transform(sorted, dependencies.begin(), &Use::second);
  return dependencies;
}

}  // namespace ibweave::engines
