#include "deadlock/turn_scan.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "fabric/switch_graph.h"
#include "support/parallel.h"
#include "support/vectors.h"

namespace ibweave::deadlock {
namespace {

constexpr std::size_t kLidsPerPiece = 2048;
constexpr std::size_t kScansPerTask = 64;
constexpr std::uint8_t kNoEntry = PortNumber().index();

std::uint8_t byte_of(PortNumber port) { return static_cast<std::uint8_t>(port.index()); }

/// Where `entries` names `port`, `onward` takes the entry of the switch beyond it.
IBWEAVE_WIDE_VECTORS void look_beyond(std::span<const PortNumber> entries, PortNumber port, const PortNumber* beyond,
                                      std::uint8_t* __restrict onward) {
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const std::uint8_t there = byte_of(beyond[i]);
    const std::uint8_t so_far = onward[i];
    onward[i] = byte_of(entries[i]) == byte_of(port) ? there : so_far;
  }
}

/// `seen` has a row for each port up to `last_port`, and in it a column for each up to `last_onward`.
IBWEAVE_WIDE_VECTORS void mark_turns(std::span<const PortNumber> entries, const std::uint8_t* onward,
                                     std::uint8_t last_port, std::uint8_t last_onward, std::uint8_t* seen) {
  std::array<std::uint16_t, kLidsPerPiece> places;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    places[i] = static_cast<std::uint16_t>(std::min(byte_of(entries[i]), last_port) * (last_onward + 1) +
                                           std::min(onward[i], last_onward));
  }
#pragma GCC unroll 8
  for (std::size_t i = 0; i < entries.size(); ++i) seen[places[i]] = 1;
}

/// Marks pairs of raw entries, which is what vectorises: for each switch, its own port and the next switch's. The last
/// of either stands for all that do not exist.
class PortPairs {
 public:
  PortPairs(const SwitchGraph& graph, const ForwardingTables& tables) : graph_(graph), tables_(tables) {
    const auto rows = [&](Vertex v) { return graph.fabric().ports(graph.switch_of(v)).size() + 1; };
    for (const Vertex v : graph.vertices()) stride_ = std::max(stride_, rows(v));
    std::size_t marks = 0;
    for (const Vertex v : graph.vertices()) {
      first_of_switch_.add(marks);
      marks += rows(v) * stride_;
    }
    seen_.resize(marks);
  }

  /// By the port that the next switch sends out of.
  [[nodiscard]] std::span<const std::uint8_t> after(Channel c) const {
    return std::span(seen_).subspan(first_of_switch_[graph_.from(c)] + graph_.port_number(c).index() * stride_,
                                    stride_);
  }

  /// Different switches may be scanned at once.
  void scan(Vertex v, IdRange<Lid> lids, IdVector<Lid, DeadEnds>& dead_ends) {
    const std::size_t first = lids[0].index();
    const std::span<const PortNumber> entries = tables_.row(graph_.switch_of(v)).subspan(first, lids.size());
    std::array<bool, kPortValues> leads_on{};
    std::array<std::uint8_t, kLidsPerPiece> onward;
    onward.fill(kNoEntry);
    for (const Channel c : graph_.out(v)) {
      leads_on[graph_.port_number(c).index()] = true;
      look_beyond(entries, graph_.port_number(c), &tables_.row(graph_.switch_of(graph_.to(c)))[first], onward.data());
    }
    mark_turns(entries, onward.data(), static_cast<std::uint8_t>(graph_.fabric().ports(graph_.switch_of(v)).size()),
               static_cast<std::uint8_t>(stride_ - 1), &seen_[first_of_switch_[v]]);

    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (onward[i] != kNoEntry) {
        const void* const next = std::memchr(&onward[i], kNoEntry, entries.size() - i);
        if (next == nullptr) return;
        i = static_cast<std::size_t>(static_cast<const std::uint8_t*>(next) - onward.data());
      }
      if (leads_on[entries[i].index()]) continue;
      dead_ends[lids[i]].add(v);
    }
  }

 private:
  const SwitchGraph& graph_;
  const ForwardingTables& tables_;
  std::size_t stride_ = 0;
  IdVector<Vertex, std::size_t> first_of_switch_;
  std::vector<std::uint8_t> seen_;
};

void number_as_turns(const Turns& turns, const PortPairs& pairs, Vertex v, std::span<std::uint8_t> taken) {
  const SwitchGraph& graph = turns.graph();
  const IdRange<Channel> out = graph.out(v);
  std::array<const std::uint8_t*, kMaxPorts> after;
  for (std::size_t i = 0; i < out.size(); ++i) after[i] = pairs.after(graph.reverse(out[i])).data();
  for (const Channel c : out) {
    const std::size_t port = graph.port_number(c).index();
    const std::span<std::uint8_t> onto = taken.subspan(turns.first_onto(c).index(), out.size());
    for (std::size_t i = 0; i < onto.size(); ++i) onto[i] = after[i][port];
  }
}

}  // namespace

TurnScan scan_turns(const Turns& turns, const ForwardingTables& tables) {
  const SwitchGraph& graph = turns.graph();
  const std::size_t lids = graph.fabric().top_lid().index() + 1;
  TurnScan scan{.taken = std::vector<std::uint8_t>(turns.size()), .dead_ends = IdVector<Lid, DeadEnds>(lids)};
  PortPairs pairs(graph, tables);

  // Each entry is looked up in a neighbour's row too. Those must stay in the cache, so rows are read in pieces.
  const std::vector<Vertex> order = order_by_neighbours(graph);
  const auto for_each_switch = [&](auto visit) {
    parallel_blocks(order.size(), kScansPerTask, [&](std::size_t first, std::size_t last) {
      for (std::size_t i = first; i < last; ++i) visit(order[i]);
    });
  };
  PerThread<IdVector<Lid, DeadEnds>> found([&] { return scan.dead_ends; });
  for (std::size_t start = 0; start < lids; start += kLidsPerPiece) {
    for_each_switch([&](Vertex v) { pairs.scan(v, {start, std::min(start + kLidsPerPiece, lids)}, found.local()); });
  }
  found.for_each([&](const IdVector<Lid, DeadEnds>& some) {
    for (const Lid lid : some.ids()) {
      scan.dead_ends[lid].count += some[lid].count;
      scan.dead_ends[lid].sum += some[lid].sum;
    }
  });
  for_each_switch([&](Vertex v) { number_as_turns(turns, pairs, v, scan.taken); });
  for (const Channel c : graph.channels()) scan.is_used.add(std::ranges::max(pairs.after(c)) != 0);
  return scan;
}

TurnScan narrow_scan(const Turns& scanned, const TurnScan& scan, const NextHops& hops, const Turns& turns) {
  const SwitchGraph& wide = scanned.graph();
  const SwitchGraph& graph = turns.graph();
  IBWEAVE_ASSERT(wide.vertices().size() == graph.vertices().size());
  TurnScan narrow{.dead_ends = scan.dead_ends};
  narrow.taken.reserve(turns.size());
  for (const Vertex v : graph.vertices()) {
    std::vector<Channel> kept;
    for (const Channel c : wide.out(v)) {
      if (kept.size() < graph.out(v).size() && graph.port(graph.out(v)[kept.size()]) == wide.port(c)) {
        narrow.is_used.add(scan.is_used[kept.emplace_back(c)]);
        continue;
      }
      for (const Lid lid : hops.lids_by(wide.port(c))) narrow.dead_ends[lid].add(v);
    }
    for (const Channel out : kept) {
      const std::uint8_t* const onto = &scan.taken[scanned.first_onto(out).index()];
      if (kept.size() == wide.out(v).size()) {
        narrow.taken.insert(narrow.taken.end(), onto, onto + kept.size());
      } else {
        for (const Channel back : kept) narrow.taken.push_back(onto[wide.offset(back)]);
      }
    }
  }
  return narrow;
}

}  // namespace ibweave::deadlock
