#include "engines/repair/inspection.h"

#include <algorithm>
#include <array>
#include <functional>
#include <unordered_map>
#include <utility>

#include "support/parallel.h"

namespace ibweave {
namespace {

constexpr std::size_t kPortValues = 256;
constexpr std::size_t kLidsPerPiece = 2048;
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

/// Which port follows each channel, for any LID.
class TurnScan {
 public:
  TurnScan(const SwitchGraph& graph, const ForwardingTables& tables)
      : graph_(graph), tables_(tables), dead_ends_(graph.fabric().top_lid().index() + 1) {
    for (const Vertex v : graph.vertices())
      stride_ = std::max(stride_, graph.fabric().ports(graph.switch_of(v)).size() + 1);
    seen_.resize(graph.channels().size() * stride_);

    // Each entry is looked up in a neighbour's row too. Those must stay in the cache, so rows are read in pieces, and
    // switches that share neighbours follow each other.
    std::vector<std::pair<Vertex, Vertex>> order;
    for (const Vertex v : graph.vertices()) order.emplace_back(lowest_neighbour(v), v);
    std::ranges::sort(order);
    PerThread<std::vector<std::uint32_t>> counts([&] { return std::vector<std::uint32_t>(dead_ends_.size()); });
    for (std::size_t start = 0; start < dead_ends_.size(); start += kLidsPerPiece) {
      const IdRange<Lid> piece(start, std::min(start + kLidsPerPiece, dead_ends_.size()));
      parallel_blocks(order.size(), 4 * kRowsPerTask, [&](std::size_t first, std::size_t last) {
        for (std::size_t i = first; i < last; ++i) scan(order[i].second, piece, counts.local());
      });
    }
    counts.for_each(
        [&](const auto& some) { std::ranges::transform(dead_ends_, some, dead_ends_.begin(), std::plus()); });
  }

  [[nodiscard]] bool follows(Channel in, Channel out) const {
    return seen_[in.index() * stride_ + graph_.port_number(out).index()] != 0;
  }
  [[nodiscard]] bool is_used(Channel c) const {
    return std::ranges::max(std::span(seen_).subspan(c.index() * stride_, stride_)) != 0;
  }
  /// The switches that send the LID to no other switch. Its home is always one.
  [[nodiscard]] std::size_t dead_ends(Lid lid) const { return dead_ends_[lid.index()]; }

 private:
  [[nodiscard]] Vertex lowest_neighbour(Vertex v) const {
    Vertex lowest;
    for (const Channel c : graph_.out(v)) lowest = std::min(lowest, graph_.to(c));
    return lowest;
  }

  void scan(Vertex v, IdRange<Lid> lids, std::span<std::uint32_t> dead_ends) {
    std::array<const PortNumber*, kPortValues> beyond{};
    std::array<std::uint8_t*, kPortValues> seen;
    for (const Channel c : graph_.out(v)) {
      beyond[graph_.port_number(c).index()] = tables_.row(graph_.switch_of(graph_.to(c))).data();
      seen[graph_.port_number(c).index()] = &seen_[c.index() * stride_];
    }
    const PortNumber* const row = tables_.row(graph_.switch_of(v)).data();
    const std::size_t no_such_port = stride_ - 1;
    for (std::size_t lid = lids[0].index(), end = lid + lids.size(); lid < end; ++lid) {
      const std::size_t port = row[lid].index();
      if (beyond[port] != nullptr) [[likely]] {
        seen[port][std::min(beyond[port][lid].index(), no_such_port)] = 1;
      } else {
        ++dead_ends[lid];
      }
    }
  }

  const SwitchGraph& graph_;
  const ForwardingTables& tables_;
  std::size_t stride_ = 0;
  std::vector<std::uint8_t> seen_;  // by channel and port
  std::vector<std::uint32_t> dead_ends_;
};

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

  Inspection found;
  Column column(graph);
  for (const Lid lid : lids) {
    if (!lanes.is_plain()) column.load(index, tables, lid);
    if (scan.dead_ends(lid) > 1 || (!lanes.is_plain() && has_loop(column))) found.damaged.push_back(lid);
  }
  for (const Channel c : graph.channels()) {
    if (!scan.is_used(c) && !scan.is_used(graph.reverse(c))) found.returned.push_back(c);
  }
  parallel_blocks(lanes.is_plain() ? graph.channels().size() : 0, 1024, [&](std::size_t first, std::size_t last) {
    for (const Channel c : IdRange<Channel>(first, last)) {
      for (const Channel onward : graph.out(graph.to(c))) {
        if (scan.follows(c, onward)) waits.note({c, onward});
      }
    }
  });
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

}  // namespace ibweave
