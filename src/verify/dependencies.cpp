#include "verify/dependencies.h"

#include <algorithm>
#include <bit>
#include <span>

namespace ibweave::verify {
namespace {

constexpr std::size_t kNone = SIZE_MAX;

}  // namespace

DependencyGraph::DependencyGraph(const SwitchModel& model, std::size_t lanes)
    : fabric_(model.fabric()),
      lanes_(lanes),
      buffers_(fabric_.switch_ports().size() * lanes),
      words_((model.most_ports() * lanes + 63) / 64),
      bits_(kTrafficKinds * buffers_ * words_) {}

void DependencyGraph::add_plain(Traffic traffic, PortId link, std::span<const std::uint8_t> ports) {
  IBWEAVE_ASSERT(ports.size() * lanes_ <= 64 * words_);
  Word* const words = &bits_[first_word(traffic, index_of({link, Lane(0)}))];
  for (std::size_t port = 0; port < ports.size();) {
    const std::size_t word = port * lanes_ / 64;
    std::uint64_t mask = 0;
    for (; port < ports.size() && port * lanes_ / 64 == word; ++port)
      mask |= std::uint64_t{ports[port] != 0 ? 1U : 0U} << port * lanes_ % 64;
    if (mask != 0) words[word].fetch_or(mask, std::memory_order_relaxed);
  }
}

bool DependencyGraph::unite_with(const DependencyGraph& other) {
  IBWEAVE_ASSERT(bits_.size() == other.bits_.size() && lanes_ == other.lanes_);
  std::uint64_t only_here = 0;
  for (std::size_t i = 0; i < buffers_ * words_; ++i) {
    const std::uint64_t here = word_of(Traffic::kAll, i);
    const std::uint64_t there = other.word_of(Traffic::kAll, i);
    only_here |= here & ~there;
    bits_[first_word(Traffic::kAll, 0) + i].store(here | there, std::memory_order_relaxed);
  }
  return only_here != 0;
}

std::uint64_t DependencyGraph::word_of(Traffic traffic, std::size_t place) const {
  std::uint64_t word = 0;
  for (std::size_t kind = 0; kind <= static_cast<std::size_t>(traffic); ++kind)
    word |= bits_[first_word(static_cast<Traffic>(kind), 0) + place].load(std::memory_order_relaxed);
  return word;
}

void DependencyGraph::clear(Traffic traffic) {
  const std::span words = std::span(bits_).subspan(first_word(traffic, 0), buffers_ * words_);
  for (Word& word : words) word.store(0, std::memory_order_relaxed);
}

template <class Visit>
void DependencyGraph::for_each_successor(Traffic traffic, std::size_t buffer, Visit visit) const {
  const SwitchId next = fabric_.peer_switch(PortId(buffer / lanes_));
  if (!next.valid()) return;
  const std::size_t first = index_of({fabric_.ports(next)[0], Lane(0)});
  for (std::size_t w = 0; w < words_; ++w) {
    std::uint64_t word = word_of(traffic, buffer * words_ + w);
    for (; word != 0; word &= word - 1) visit(first + 64 * w + static_cast<std::size_t>(std::countr_zero(word)));
  }
}

/// Removes buffers without a predecessor until none is left to remove, and returns the in-degrees that remain.
std::vector<std::size_t> DependencyGraph::in_degrees_left(Traffic traffic) const {
  std::vector<std::size_t> in_degree(buffers_);
  for (std::size_t buffer = 0; buffer < buffers_; ++buffer) {
    for_each_successor(traffic, buffer, [&](std::size_t successor) { ++in_degree[successor]; });
  }
  std::vector<std::size_t> removable;
  for (std::size_t buffer = 0; buffer < buffers_; ++buffer) {
    if (in_degree[buffer] == 0) removable.push_back(buffer);
  }
  while (!removable.empty()) {
    const std::size_t buffer = removable.back();
    removable.pop_back();
    for_each_successor(traffic, buffer, [&](std::size_t successor) {
      if (--in_degree[successor] == 0) removable.push_back(successor);
    });
  }
  return in_degree;
}

/// Every buffer that is left has a predecessor that is, so going from predecessor to predecessor must come round.
std::vector<std::size_t> DependencyGraph::any_cycle(Traffic traffic) const {
  const std::vector<std::size_t> in_degree = in_degrees_left(traffic);
  std::vector<std::size_t> predecessor(buffers_, kNone);
  std::size_t at = kNone;
  for (std::size_t buffer = 0; buffer < buffers_; ++buffer) {
    if (in_degree[buffer] == 0) continue;
    at = buffer;
    for_each_successor(traffic, buffer, [&](std::size_t successor) { predecessor[successor] = buffer; });
  }
  if (at == kNone) return {};
  for (std::size_t step = 0; step < buffers_; ++step) at = predecessor[at];
  std::vector<std::size_t> cycle{at};
  while (predecessor[cycle.back()] != at) cycle.push_back(predecessor[cycle.back()]);
  return cycle;
}

std::vector<std::size_t> DependencyGraph::shortest_cycle_through(Traffic traffic, std::size_t start) const {
  std::vector<std::size_t> previous(buffers_, kNone);
  std::vector<std::size_t> queue{start};
  for (std::size_t head = 0; previous[start] == kNone; ++head) {
    IBWEAVE_ASSERT(head < queue.size());  // `start` lies on a cycle
    const std::size_t buffer = queue[head];
    for_each_successor(traffic, buffer, [&](std::size_t successor) {
      if (previous[successor] != kNone) return;
      previous[successor] = buffer;
      queue.push_back(successor);
    });
  }
  std::vector<std::size_t> cycle{previous[start]};
  while (cycle.back() != start) cycle.push_back(previous[cycle.back()]);
  std::ranges::reverse(cycle);
  return cycle;
}

bool DependencyGraph::has_cycle(Traffic traffic) const {
  return std::ranges::any_of(in_degrees_left(traffic), [](std::size_t in_degree) { return in_degree > 0; });
}

std::vector<Buffer> DependencyGraph::find_cycle(Traffic traffic) const {
  constexpr std::size_t kStartsTried = 16;  // each costs a search, and a shorter loop is only easier to read
  std::vector<std::size_t> starts = any_cycle(traffic);
  starts.resize(std::min(starts.size(), kStartsTried));
  std::vector<std::size_t> best;
  for (const std::size_t start : starts) {
    std::vector<std::size_t> cycle = shortest_cycle_through(traffic, start);
    if (best.empty() || cycle.size() < best.size()) best = std::move(cycle);
  }
  std::vector<Buffer> buffers(best.size());
  std::ranges::transform(best, buffers.begin(), [&](std::size_t i) {
    return Buffer{PortId(i / lanes_), Lane(i % lanes_)};
  });
  return buffers;
}

}  // namespace ibweave::verify
