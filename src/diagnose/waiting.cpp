#include "diagnose/waiting.h"

#include <algorithm>
#include <array>
#include <optional>

namespace ibweave::diagnose {
namespace {

constexpr double kFewestTicks = 10'000;  // well under a millisecond
constexpr double kLeastExcess = 5;       // times the upper quartile
constexpr double kMostExcess = 100;      // however widely the others scatter
constexpr double kSlightRate = 0.01;     // ticks for each word sent
constexpr double kHeavyRate = 0.1;
constexpr std::size_t kFewestPeers = 8;

/// Its growth if that is known, and else its total.
std::optional<std::uint64_t> recent_count(const CounterHistory& counters, PortId link, Counter counter) {
  const Reading reading = counters.now.at(link, counter);
  const Growth growth = counters.growth(link, counter);
  if (growth.is_certain) return growth.amount;
  // A total cannot be set beside the growth of others.
  if (!reading.is_given || !counters.before.empty()) return std::nullopt;
  return std::uint64_t{reading.value};
}

double quantile(std::vector<double> values, std::size_t quarters) {
  std::ranges::sort(values);
  return values[(values.size() - 1) * quarters / 4];
}

/// Tukey's fence on a logarithmic scale.
double fence_of(const std::vector<double>& shares) {
  const double upper = quantile(shares, 3);
  const double scatter = upper / quantile(shares, 1);
  return upper * std::clamp(scatter * scatter * scatter, kLeastExcess, kMostExcess);
}

/// For each word that it has sent. Nothing if no counter says how many those are.
std::optional<double> ticks_a_word(const CounterHistory& counters, const WaitingLink& one) {
  const std::uint64_t words = recent_count(counters, one.link, Counter::kXmitData).value_or(0);
  return words > 0 ? std::optional(static_cast<double>(one.ticks) / static_cast<double>(words)) : std::nullopt;
}

/// Waiting is expected in proportion to pressure.
void add_outliers(const JobLinks& job, const CounterHistory& counters, const std::vector<WaitingLink>& judged,
                  const std::vector<WaitingLink>& peers, std::vector<WaitingLink>& found) {
  std::vector<double> pressures;
  pressures.reserve(peers.size());
  for (const WaitingLink& one : peers) pressures.push_back(job.pressure(one.link));
  // Other traffic makes a link wait too, so one that the job hardly uses counts as a usual one.
  const double least = quantile(pressures, 2);
  const auto share = [&](const WaitingLink& one) {
    return static_cast<double>(one.ticks) / std::max(job.pressure(one.link), least);
  };
  std::vector<double> shares;
  shares.reserve(peers.size());
  for (const WaitingLink& one : peers) {
    if (job.pressure(one.link) >= least) shares.push_back(std::max(share(one), 1.0));
  }
  const double median = quantile(shares, 2);
  const double fence_of_all = fence_of(shares);
  // Where many links never wait, those that do show what is usual, unless the waiting is heavy by itself.
  std::erase(shares, 1.0);
  const double fence = shares.size() < kFewestPeers / 2 ? fence_of_all : fence_of(shares);
  for (const WaitingLink& one : judged) {
    const std::optional rate = ticks_a_word(counters, one);
    if (static_cast<double>(one.ticks) < kFewestTicks || rate.value_or(kSlightRate) < kSlightRate) continue;
    if (share(one) > (rate.value_or(0) >= kHeavyRate ? fence_of_all : fence))
      found.push_back({one.link, one.ticks, share(one) / median});
  }
}

}  // namespace

std::vector<WaitingLink> find_waiting_links(const JobLinks& job, const CounterHistory& counters) {
  std::array<std::vector<WaitingLink>, 3> by_sort;  // from a host, to a host, between switches
  std::vector<WaitingLink> all;
  for (const PortId link : job.links) {
    const std::optional ticks = recent_count(counters, link, Counter::kXmitWait);
    if (!ticks) continue;
    const std::size_t sort = !job.fabric.switch_at(link).valid() ? 0 : !job.fabric.peer_switch(link).valid() ? 1 : 2;
    by_sort[sort].push_back(all.emplace_back(WaitingLink{link, *ticks}));
  }
  std::vector<WaitingLink> found;
  for (const std::vector<WaitingLink>& sort : by_sort) {
    if (!sort.empty()) add_outliers(job, counters, sort, sort.size() < kFewestPeers ? all : sort, found);
  }
  return found;
}

}  // namespace ibweave::diagnose
