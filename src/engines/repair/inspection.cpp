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
constexpr std::size_t kRowsPerTask = 16;

/// `foreign` is 0 for the graph's LIDs and 0xff, which is "no route", for others.
void copy_rows(const SwitchGraph& graph, std::span<const std::uint8_t> foreign, const ForwardingTables& previous,
               ForwardingTables& tables) {
  parallel_blocks(graph.vertices().size(), kRowsPerTask, [&](std::size_t first, std::size_t last) {
    for (const Vertex v : IdRange<Vertex>(first, last)) {
      const std::span<PortNumber> row = tables.row(graph.switch_of(v));
      std::ranges::transform(previous.row(graph.switch_of(v)), foreign, row.begin(),
                             [](PortNumber port, std::uint8_t mask) { return PortNumber(port.index() | mask); });
      for (const EndpointId id : graph.endpoints(v)) {
        const Endpoint& endpoint = graph.fabric().endpoint(id);
        for (const Lid lid : endpoint.lids()) row[lid.index()] = endpoint.home_port;
      }
    }
  });
}

/// Reads one row at a time, with the entries of its neighbours for the same LIDs.
class RowScanner {
 public:
  RowScanner(const ChannelIndex& index, const ForwardingTables& tables, std::span<const std::uint8_t> foreign)
      : index_(index),
        tables_(tables),
        foreign_(foreign),
        seen_(kPortValues * kPortValues),
        dead_ends_(foreign.size()) {}

  /// For each channel out of `v`, lists the channels that follow it for some LID. One that an entry uses is marked.
  void scan(Vertex v, IdVector<Channel, std::vector<std::uint8_t>>& followers, IdVector<Channel, std::uint8_t>& used) {
    const SwitchGraph& graph = index_.graph();
    std::array<const PortNumber*, kPortValues> beyond{};
    for (const Channel c : graph.out(v))
      beyond[graph.port_number(c).index()] = tables_.row(graph.switch_of(graph.to(c))).data();
    const PortNumber* const row = tables_.row(graph.switch_of(v)).data();
    std::uint16_t* const seen = seen_.data();
    for (std::size_t lid = 0, end = foreign_.size(); lid < end; ++lid) {
      const std::size_t port = row[lid].index();
      if (beyond[port] != nullptr) [[likely]] {
        seen[port * kPortValues + beyond[port][lid].index()] = 1;
      } else {
        ++dead_ends_[lid];
      }
    }
    for (const Channel c : graph.out(v)) {
      const std::span<std::uint16_t> after(seen + graph.port_number(c).index() * kPortValues, kPortValues);
      for (const Channel next : graph.out(graph.to(c)))
        followers[c].push_back(after[graph.port_number(next).index()] != 0 ? 1 : 0);
      used[c] = std::ranges::max(after) != 0 ? 1 : 0;
      std::ranges::fill(after, 0);
    }
  }

  /// By LID: the switches that send it to no other switch. Its home is always one.
  [[nodiscard]] const std::vector<std::uint32_t>& dead_ends() const { return dead_ends_; }

 private:
  const ChannelIndex& index_;
  const ForwardingTables& tables_;
  std::span<const std::uint8_t> foreign_;
  std::vector<std::uint16_t> seen_;  // by port here and port there; not bytes, which might alias the tables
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
  std::vector<std::uint8_t> foreign(graph.fabric().top_lid().index() + 1, 0xff);
  for (const Lid lid : lids) foreign[lid.index()] = 0;
  copy_rows(graph, foreign, previous, tables);

  IdVector<Channel, std::vector<std::uint8_t>> followers(graph.channels().size());
  IdVector<Channel, std::uint8_t> used(graph.channels().size());
  PerThread<RowScanner> scanners([&] { return RowScanner(index, tables, foreign); });
  parallel_blocks(graph.vertices().size(), kRowsPerTask, [&](std::size_t first, std::size_t last) {
    for (const Vertex v : IdRange<Vertex>(first, last)) scanners.local().scan(v, followers, used);
  });

  Inspection found;
  Column column(graph);
  for (const Lid lid : lids) {
    std::size_t dead_ends = 0;
    scanners.for_each([&](const RowScanner& scanner) { dead_ends += scanner.dead_ends()[lid.index()]; });
    if (!lanes.is_plain()) column.load(index, tables, lid);
    if (dead_ends > 1 || (!lanes.is_plain() && has_loop(column))) found.damaged.push_back(lid);
  }
  for (const Channel c : graph.channels()) {
    if (used[c] == 0 && used[graph.reverse(c)] == 0) found.returned.push_back(c);
    for (std::size_t i = 0; lanes.is_plain() && i < followers[c].size(); ++i) {
      if (followers[c][i] != 0) waits.note({c, graph.out(graph.to(c))[i]});
    }
  }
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
