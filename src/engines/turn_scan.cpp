#include "engines/turn_scan.h"

#include <algorithm>
#include <array>

#include "fabric/neighbour_order.h"
#include "support/parallel.h"

namespace ibweave {
namespace {

constexpr std::size_t kLidsPerPiece = 2048;
constexpr std::size_t kRowsPerTask = 64;

}  // namespace

TurnScan::TurnScan(const SwitchGraph& graph, const ForwardingTables& tables)
    : graph_(graph), tables_(tables), dead_ends_(graph.fabric().top_lid().index() + 1) {
  for (const Vertex v : graph.vertices())
    stride_ = std::max(stride_, graph.fabric().ports(graph.switch_of(v)).size() + 1);
  seen_.resize(graph.channels().size() * stride_);

  // Each entry is looked up in a neighbour's row too. Those must stay in the cache, so rows are read in pieces.
  std::vector<Vertex> order;
  for (const SwitchId id : order_by_neighbours(graph.fabric())) order.push_back(graph.vertex_of(id));
  std::erase(order, Vertex());
  PerThread<std::vector<DeadEnds>> found([&] { return dead_ends_; });
  for (std::size_t start = 0; start < dead_ends_.size(); start += kLidsPerPiece) {
    const IdRange<Lid> piece(start, std::min(start + kLidsPerPiece, dead_ends_.size()));
    parallel_blocks(order.size(), kRowsPerTask, [&](std::size_t first, std::size_t last) {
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
  return std::ranges::max(std::span(seen_).subspan(c.index() * stride_, stride_)) != 0;
}

/// A mark is tested before it is set: a store whose address comes late holds up all the loads behind it.
void TurnScan::scan(Vertex v, IdRange<Lid> lids, std::span<DeadEnds> dead_ends) {
  struct Exit {
    const PortNumber* beyond;
    std::uint8_t* seen;
  };
  const PortNumber* const row = tables_.row(graph_.switch_of(v)).data();
  std::array<std::uint8_t, kPortValues> never{};
  std::array<Exit, kPortValues> exits;
  exits.fill({row, never.data()});
  for (const Channel c : graph_.out(v)) {
    exits[graph_.port_number(c).index()] = {tables_.row(graph_.switch_of(graph_.to(c))).data(),
                                            &seen_[c.index() * stride_]};
  }
  const std::size_t no_such_port = stride_ - 1;
  for (std::size_t lid = lids[0].index(), end = lid + lids.size(); lid < end; ++lid) {
    const Exit exit = exits[row[lid].index()];
    std::uint8_t& seen = exit.seen[std::min(exit.beyond[lid].index(), no_such_port)];
    if (seen != 0) [[likely]]
      continue;
    if (exit.seen != never.data()) {
      seen = 1;
    } else {
      ++dead_ends[lid].count;
      dead_ends[lid].sum += static_cast<std::uint32_t>(v.index());
    }
  }
}

}  // namespace ibweave
