#include "verify/dependencies.h"

#include <algorithm>
#include <bit>
#include <span>

namespace ibweave::verify {
namespace {

constexpr std::size_t kNone = SIZE_MAX;

std::size_t most_ports(const Fabric& fabric) {
  std::size_t most = 1;
  for (const SwitchId id : fabric.switches()) most = std::max(most, fabric.ports(id).size());
  return most;
}

}  // namespace

Dependencies::Dependencies(const Fabric& fabric, std::size_t lanes)
    : fabric_(fabric),
      lanes_(lanes),
      buffers_(fabric.switch_ports().size() * lanes),
      words_((most_ports(fabric) * lanes + 63) / 64),
      bits_(kTrafficKinds * buffers_ * words_) {}

void Dependencies::add_plain(Traffic traffic, PortId link, std::span<const std::uint8_t> ports) {
  Word* const words = &bits_[first_word(static_cast<std::size_t>(traffic), index_of({link, Lane(0)}))];
  for (std::size_t port = 0; port < ports.size();) {
    const std::size_t word = port * lanes_ / 64;
    std::uint64_t mask = 0;
    for (; port < ports.size() && port * lanes_ / 64 == word; ++port)
      mask |= std::uint64_t{ports[port] != 0 ? 1U : 0U} << port * lanes_ % 64;
    if (mask != 0) words[word].fetch_or(mask, std::memory_order_relaxed);
  }
}

void Dependencies::clear(Traffic traffic) {
  const std::span words = std::span(bits_).subspan(first_word(static_cast<std::size_t>(traffic), 0), buffers_ * words_);
  for (Word& word : words) word.store(0, std::memory_order_relaxed);
}

template <class Visit>
void Dependencies::for_each_awaited(Traffic traffic, std::size_t buffer, Visit visit) const {
  const SwitchId next = fabric_.peer_switch(PortId(buffer / lanes_));
  if (!next.valid()) return;
  const std::size_t first = index_of({fabric_.ports(next)[0], Lane(0)});
  for (std::size_t w = 0; w < words_; ++w) {
    std::uint64_t word = 0;
    for (std::size_t kind = 0; kind <= static_cast<std::size_t>(traffic); ++kind) {
      word |= bits_[first_word(kind, buffer) + w].load(std::memory_order_relaxed);
    }
    for (; word != 0; word &= word - 1) visit(first + 64 * w + static_cast<std::size_t>(std::countr_zero(word)));
  }
}

/// Removes buffers that nothing waits for until none is left to remove, and returns how many still wait for each.
std::vector<std::size_t> Dependencies::peel(Traffic traffic) const {
  std::vector<std::size_t> waiters(buffers_);
  for (std::size_t buffer = 0; buffer < buffers_; ++buffer) {
    for_each_awaited(traffic, buffer, [&](std::size_t awaited) { ++waiters[awaited]; });
  }
  std::vector<std::size_t> removable;
  for (std::size_t buffer = 0; buffer < buffers_; ++buffer) {
    if (waiters[buffer] == 0) removable.push_back(buffer);
  }
  while (!removable.empty()) {
    const std::size_t buffer = removable.back();
    removable.pop_back();
    for_each_awaited(traffic, buffer, [&](std::size_t awaited) {
      if (--waiters[awaited] == 0) removable.push_back(awaited);
    });
  }
  return waiters;
}

/// Every buffer that survived peeling has a surviving waiter, so going from waiter to waiter must come round.
std::vector<std::size_t> Dependencies::any_cycle(Traffic traffic, const std::vector<std::size_t>& waiters) const {
  std::vector<std::size_t> waiter(buffers_, kNone);
  std::size_t at = kNone;
  for (std::size_t buffer = 0; buffer < buffers_; ++buffer) {
    if (waiters[buffer] == 0) continue;
    at = buffer;
    for_each_awaited(traffic, buffer, [&](std::size_t awaited) { waiter[awaited] = buffer; });
  }
  if (at == kNone) return {};
  for (std::size_t step = 0; step < buffers_; ++step) at = waiter[at];
  std::vector<std::size_t> cycle{at};
  while (waiter[cycle.back()] != at) cycle.push_back(waiter[cycle.back()]);
  return cycle;
}

/// `start` must lie on a cycle.
std::vector<std::size_t> Dependencies::shortest_cycle_through(Traffic traffic, std::size_t start) const {
  std::vector<std::size_t> previous(buffers_, kNone);
  std::vector<std::size_t> queue{start};
  for (std::size_t head = 0; previous[start] == kNone; ++head) {
    const std::size_t buffer = queue[head];
    for_each_awaited(traffic, buffer, [&](std::size_t awaited) {
      if (previous[awaited] != kNone) return;
      previous[awaited] = buffer;
      queue.push_back(awaited);
    });
  }
  std::vector<std::size_t> cycle{previous[start]};
  while (cycle.back() != start) cycle.push_back(previous[cycle.back()]);
  std::ranges::reverse(cycle);
  return cycle;
}

bool Dependencies::has_cycle(Traffic traffic) const {
  return std::ranges::any_of(peel(traffic), [](std::size_t waiters) { return waiters > 0; });
}

std::vector<Buffer> Dependencies::find_cycle(Traffic traffic) const {
  constexpr std::size_t kStartsTried = 16;
  std::vector<std::size_t> starts = any_cycle(traffic, peel(traffic));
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
