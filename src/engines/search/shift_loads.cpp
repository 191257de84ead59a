#include "engines/search/shift_loads.h"

namespace ibweave::engines {

ShiftLoads::ShiftLoads(const SwitchGraph& graph, std::span<const EndpointId> ranks, const DestinationTrees& trees)
    : size_(ranks.size()),
      rank_of_(graph.fabric().top_lid().index() + 1),
      senders_(graph.vertices().size()),
      windows_(graph.vertices().size()),
      counts_(graph.channels().size(), size_ + kWidth, std::uint8_t{0}) {
  std::vector<Vertex> sources;
  for (std::size_t rank = 0; rank < size_; ++rank) {
    const Endpoint& host = graph.fabric().endpoint(ranks[rank]);
    const Vertex home = graph.vertex_of(host.home);
    rank_of_[host.lid] = Rank(rank);
    if (senders_[home]++ == 0) sources.push_back(home);
    std::vector<Window>& windows = windows_[home];
    if (windows.empty() || rank >= windows.back().first + kWidth) windows.push_back({.first = rank});
    windows.back().mask[rank - windows.back().first] = 0xff;
  }
  std::vector<Change> flows;
  for (std::size_t i = 0; i < trees.size(); ++i, flows.clear()) {
    const auto [lid, home] = trees.destination(i);
    if (!rank_of(lid).valid()) continue;
    for (const Vertex source : sources) {
      for (Vertex v = source; v != home; v = graph.to(trees.next(i, v)))
        flows.push_back({source, rank_of(lid), trees.next(i, v)});
    }
    apply(flows);
  }
}

/// Nearly every change misses the cache, so the misses are made to overlap.
void ShiftLoads::apply(std::span<const Change> changes) {
  constexpr std::size_t kAhead = 8;
  for (std::size_t i = 0; i < changes.size(); ++i) {
    const Change& later = changes[std::min(i + kAhead, changes.size() - 1)];
    for (const Window& window : windows_[later.source])
      __builtin_prefetch(&counts_.row(later.channel.index())[column(window, later.target)], 1);
    apply(changes[i]);
  }
}

void ShiftLoads::apply(const Change& change) {
  std::uint8_t* const row = counts_.row(change.channel.index()).data();
  const std::uint8_t step = change.is_added ? 1 : 0xff;
  for (const Window& window : windows_[change.source]) {
    const std::size_t first = column(window, change.target);
    const std::array mask = window.mask;  // a copy, which cannot overlap the row
    if (first >= kWidth && first + kWidth <= size_) {
      for (std::size_t i = 0; i < kWidth; ++i) row[first + i] += static_cast<std::uint8_t>(mask[i] & step);
      continue;
    }
    for (std::size_t i = 0; i < kWidth; ++i) {
      if (mask[i] == 0) continue;
      for (std::size_t copy = (first + i) % size_; copy < size_ + kWidth; copy += size_) row[copy] += step;
    }
  }
}

}  // namespace ibweave::engines
