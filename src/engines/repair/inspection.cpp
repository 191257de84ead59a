#include "engines/repair/inspection.h"

#include <algorithm>
#include <functional>
#include <unordered_map>
#include <utility>

#include "deadlock/turn_scan.h"
#include "engines/tuning.h"
#include "support/parallel.h"

namespace ibweave::engines {
namespace {

constexpr std::size_t kRowsPerTask = 16;

void copy_old_rows(const ForwardingTables& previous, RepairState& state) {
  const SwitchGraph& graph = state.graph;
  std::vector<Lid> foreign;
  std::ranges::set_difference(IdRange<Lid>(0, graph.fabric().top_lid().index() + 1).to_vector(), state.lids,
                              std::back_inserter(foreign));
  parallel_blocks(graph.vertices().size(), kRowsPerTask, [&](std::size_t first, std::size_t last) {
    for (const Vertex v : IdRange<Vertex>(first, last)) {
      const std::span<PortNumber> row = state.tables.row(graph.switch_of(v));
      std::ranges::copy(previous.row(graph.switch_of(v)), row.begin());
      for (const Lid lid : foreign) row[lid.index()] = PortNumber();
      for (const EndpointId id : graph.endpoints(v)) {
        const Endpoint& endpoint = graph.fabric().endpoint(id);
        for (const Lid lid : endpoint.lids()) row[lid.index()] = endpoint.home_port;
      }
    }
  });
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

Inspection inspect(const ForwardingTables& previous, RepairState& state) {
  const SwitchGraph& graph = state.graph;
  const bool is_plain = state.lanes.is_plain();
  copy_old_rows(previous, state);
  deadlock::TurnScan scan = deadlock::scan_turns(state.turns, state.tables);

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
