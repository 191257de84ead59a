#include "engines/turn_scan.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "fabric/neighbour_order.h"
#include "support/parallel.h"
#include "support/vectors.h"

namespace ibweave::engines {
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

}  // namespace

TurnScan::TurnScan(const SwitchGraph& graph, const ForwardingTables& tables)
    : graph_(graph), tables_(tables), dead_ends_(graph.fabric().top_lid().index() + 1) {
  for (const Vertex v : graph.vertices())
    stride_ = std::max(stride_, graph.fabric().ports(graph.switch_of(v)).size() + 1);
  std::size_t marks = 0;
  first_mark_.assign(graph.channels().size(), 0);
  for (const Vertex v : graph.vertices()) {
    first_of_switch_.add(marks);
    for (const Channel c : graph.out(v)) first_mark_[c] = marks + graph.port_number(c).index() * stride_;
    marks += (graph.fabric().ports(graph.switch_of(v)).size() + 1) * stride_;
  }
  seen_.resize(marks);

  // Each entry is looked up in a neighbour's row too. Those must stay in the cache, so rows are read in pieces.
  const std::vector<Vertex> order = order_by_neighbours(graph);
  PerThread<std::vector<DeadEnds>> found([&] { return dead_ends_; });
  for (std::size_t start = 0; start < dead_ends_.size(); start += kLidsPerPiece) {
    const IdRange<Lid> piece(start, std::min(start + kLidsPerPiece, dead_ends_.size()));
    parallel_blocks(order.size(), kScansPerTask, [&](std::size_t first, std::size_t last) {
      for (std::size_t i = first; i < last; ++i) scan(order[i], piece, found.local());
    });
  }
  found.for_each([&](const std::vector<DeadEnds>& some) {
    std::ranges::transform(dead_ends_, some, dead_ends_.begin(), [](DeadEnds a, DeadEnds b) {
      return DeadEnds{a.count + b.count, a.sum + b.sum};
    });
  });
}

bool TurnScan::is_used(Channel c) const {
  return std::ranges::max(std::span(seen_).subspan(first_mark_[c], stride_)) != 0;
}

void TurnScan::scan(Vertex v, IdRange<Lid> lids, std::span<DeadEnds> dead_ends) {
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
    ++dead_ends[first + i].count;
    dead_ends[first + i].sum += static_cast<std::uint32_t>(v.index());
  }
}

}  // namespace ibweave::engines
