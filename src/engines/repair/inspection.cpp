#include "engines/repair/inspection.h"

#include <algorithm>
#include <functional>
#include <unordered_map>
#include <utility>

#include "engines/turn_scan.h"
#include "support/parallel.h"

namespace ibweave::engines {
namespace {

constexpr std::size_t kRowsPerTask = 16;

void copy_old_rows(const SwitchGraph& graph, const ForwardingTables& previous, ForwardingTables& tables) {
  std::vector<Lid> foreign;
  std::ranges::set_difference(IdRange<Lid>(0, graph.fabric().top_lid().index() + 1).to_vector(), lids_of(graph),
                              std::back_inserter(foreign));
  parallel_blocks(graph.vertices().size(), kRowsPerTask, [&](std::size_t first, std::size_t last) {
    for (const Vertex v : IdRange<Vertex>(first, last)) {
      const std::span<PortNumber> row = tables.row(graph.switch_of(v));
      std::ranges::copy(previous.row(graph.switch_of(v)), row.begin());
      for (const Lid lid : foreign) row[lid.index()] = PortNumber();
      for (const EndpointId id : graph.endpoints(v)) {
        const Endpoint& endpoint = graph.fabric().endpoint(id);
        for (const Lid lid : endpoint.lids()) row[lid.index()] = endpoint.home_port;
      }
    }
  });
}

void note_turns(const SwitchGraph& graph, const TurnScan& scan, WaitGraph& waits) {
  parallel_blocks(graph.vertices().size(), kRowsPerTask, [&](std::size_t first, std::size_t last) {
    std::vector<PortNumber> numbers;
    for (const Vertex v : IdRange<Vertex>(first, last)) {
      const IdRange<Channel> out = graph.out(v);
      numbers.clear();
      for (const Channel c : out) numbers.push_back(graph.port_number(c));
      for (const Channel back : out) {
        const Channel in = graph.reverse(back);
        for (std::size_t i = 0; i < out.size(); ++i) waits.note_if(scan.follows(in, numbers[i]), {in, out[i]});
      }
    }
  });
}

/// Calls `visit(wait, weight)` for every step of every route that works.
template <class Visit>
void follow_all_routes(const ChannelIndex& index, const LaneModel& lanes, const ForwardingTables& tables, Visit visit) {
  constexpr Load kPerHostPair = Load{1} << 20;
  const SwitchGraph& graph = index.graph();
  Column column(graph);
  for (const Lid lid : lids_of(graph)) {
    column.load(index, tables, lid);
    const bool to_host = graph.fabric().endpoint(graph.fabric().owner(lid)).is_host();
    for (const Vertex v : graph.vertices()) {
      if (column.arrives[v] == 0 || v == column.home) continue;
      const Channel onward = column.next[graph.to(column.next[v])];
      if (lanes.is_plain()) {
        if (onward.valid()) visit(Wait{column.next[v], onward}, 1 + (to_host ? column.flow[v] * kPerHostPair : 0));
        continue;
      }
      lanes.follow(v, lid, column.next, [&](const Wait& wait, bool from_host) {
        visit(wait, to_host && from_host ? static_cast<Load>(graph.hosts(v).size()) * kPerHostPair : 1);
        return true;
      });
    }
  }
}

/// A forwarding loop shows as a cycle of turns, but with lanes those are not what is noted.
bool has_loop(const Column& column) { return column.downstream.size() < column.next.size(); }

}  // namespace

Inspection inspect(const ChannelIndex& index, const LaneModel& lanes, const ForwardingTables& previous,
                   ForwardingTables& tables, WaitGraph& waits) {
  const SwitchGraph& graph = index.graph();
  const std::vector<Lid> lids = lids_of(graph);
  copy_old_rows(graph, previous, tables);
  const TurnScan scan(graph, tables);

  Inspection found{.only_break = IdVector<Lid, Vertex>(graph.fabric().top_lid().index() + 1)};
  Column column(graph);
  for (const Lid lid : lids) {
    if (!lanes.is_plain()) column.load(index, tables, lid);
    const DeadEnds dead_ends = scan.dead_ends(lid);
    if (dead_ends.count > 1 || (!lanes.is_plain() && has_loop(column))) found.damaged.push_back(lid);
    if (dead_ends.count != 2) continue;
    const Vertex home = graph.vertex_of(graph.fabric().endpoint(graph.fabric().owner(lid)).home);
    found.only_break[lid] = Vertex(dead_ends.sum - home.index());
  }
  for (const Channel c : graph.channels()) {
    if (!scan.is_used(c) && !scan.is_used(graph.reverse(c))) found.returned.push_back(c);
  }
  if (lanes.is_plain()) note_turns(graph, scan, waits);
  found.has_routes = found.returned.size() < graph.channels().size();
  if (!lanes.is_plain()) follow_all_routes(index, lanes, tables, [&](const Wait& wait, Load) { waits.note(wait); });
  return found;
}

std::vector<Wait> waits_by_use(const ChannelIndex& index, const LaneModel& lanes, const ForwardingTables& tables) {
  const WaitGraph numbering(index.graph(), lanes.lanes());
  using Use = std::pair<Load, Wait>;
  std::unordered_map<std::size_t, Use> uses;
  follow_all_routes(index, lanes, tables, [&](const Wait& wait, Load weight) {
    uses.try_emplace(numbering.index_of(wait), 0, wait).first->second.first += weight;
  });
  std::vector<Use> sorted;
  sorted.reserve(uses.size());
  for (const auto& entry : uses) sorted.push_back(entry.second);
  std::ranges::sort(sorted, std::greater());
  std::vector<Wait> waits(sorted.size());
  std::ranges::transform(sorted, waits.begin(), &Use::second);
  return waits;
}

}  // namespace ibweave::engines
