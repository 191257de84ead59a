#include "analysis/score/patterns.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <map>
#include <numeric>
#include <random>

#include "support/parallel.h"
#include "support/random.h"
#include "tables/link_sharing.h"
#include "topology/rails.h"

namespace ibweave::analysis {
namespace {

constexpr std::size_t kMostPlacesForAllShifts = 4096;  // all shifts take time as the square of the places
constexpr std::size_t kSampledShifts = 128;

/// For each place of an order, the place that it sends to. One beyond the order means that it does not send.
using Targets = std::vector<std::size_t>;

/// The host at one place of an order.
struct Rank {
  SwitchId home;
  Lid lid;  ///< none for an empty place
  Lid direct_peer;
  double slowness = 0;  ///< 1 / the rate of the host's cable
};

class StepRunner {
 public:
  StepRunner(const NextHops& routes, const std::vector<Rank>& ranks, const IdVector<PortId, double>& slowness)
      : routes_(routes), ranks_(ranks), slowness_(slowness), flows_(slowness.size()), targets_(ranks.size()) {}

  Targets& targets() { return targets_; }

  /// The result has no steps if nobody sends.
  PatternScore run() {
    const std::size_t senders = send();
    if (senders == 0) return {};
    PatternScore score{.steps = 1};
    for (std::size_t flow = 0; flow < flows_.size(); ++flow) {
      const Congestion congestion = flows_.congestion(flow, [&](PortId link) { return slowness_[link]; });
      score.bandwidth += congestion.share();
      score.weighted_bandwidth += congestion.weighted_share(host_slowness_[flow]);
      score.worst = std::max(score.worst, congestion.flows);
    }
    score.bandwidth /= static_cast<double>(senders);
    score.weighted_bandwidth /= static_cast<double>(senders);
    return score;
  }

 private:
  static constexpr std::size_t kFlowsPerFetch = 64;
  static constexpr std::size_t kHopsPerFetch = 5;  // the switches on a way through three levels

  [[nodiscard]] bool sends(std::size_t place) const {
    return targets_[place] < ranks_.size() && ranks_[place].lid.valid() && ranks_[targets_[place]].lid.valid();
  }

  /// Each hop of a flow misses the cache. Taking many flows one hop at a time lets those misses overlap.
  void fetch_entries(std::size_t first, std::size_t last) {
    ahead_.clear();
    for (std::size_t place = first; place < last; ++place) {
      if (sends(place)) ahead_.emplace_back(ranks_[place].home, ranks_[targets_[place]].lid);
    }
    for (std::size_t hop = 0; hop < kHopsPerFetch; ++hop) {
      std::erase_if(ahead_, [](const auto& packet) { return !packet.first.valid(); });
      for (const auto& [at, lid] : ahead_) routes_.prefetch(at, lid);
      for (auto& [at, lid] : ahead_) {
        const PortId link = routes_.exit(at, lid);
        at = link.valid() ? routes_.next(link) : SwitchId();
      }
    }
  }

  std::size_t send() {
    flows_.clear();
    host_slowness_.clear();
    std::size_t senders = 0;
    for (std::size_t place = 0; place < ranks_.size(); ++place) {
      if (place % kFlowsPerFetch == 0) fetch_entries(place, std::min(place + kFlowsPerFetch, ranks_.size()));
      if (!sends(place)) continue;
      ++senders;
      const Rank& from = ranks_[place];
      const Rank& to = ranks_[targets_[place]];
      if (flows_.add(
              [&](auto visit) { return from.direct_peer == to.lid || routes_.follow(from.home, to.lid, visit); })) {
        host_slowness_.push_back(std::max(from.slowness, to.slowness));
      }
    }
    return senders;
  }

  const NextHops& routes_;
  const std::vector<Rank>& ranks_;
  const IdVector<PortId, double>& slowness_;
  ConcurrentFlows<PortId> flows_;
  std::vector<double> host_slowness_;  // by flow
  Targets targets_;
  std::vector<std::pair<SwitchId, Lid>> ahead_;
};

PatternScore run_steps(const NextHops& routes, std::span<const EndpointId> order, std::size_t steps,
                       const std::function<void(std::size_t step, Targets& targets)>& aim) {
  if (order.size() < 2) return {};
  const Fabric& fabric = routes.fabric();
  IdVector<PortId, double> slowness(fabric.ports().size());
  for (const PortId id : fabric.ports()) slowness[id] = 1.0 / fabric.megabits_per_second(id);
  std::vector<Rank> ranks(order.size());
  for (std::size_t place = 0; place < order.size(); ++place) {
    if (!order[place].valid()) continue;
    const Endpoint& host = fabric.endpoint(order[place]);
    const EndpointId peer = direct_peer(fabric, order[place]);
    ranks[place] = {host.home, host.lid, peer.valid() ? fabric.endpoint(peer).lid : Lid(), slowness[host.port]};
  }

  std::vector<PatternScore> results(steps);
  PerThread<StepRunner> runners([&] { return StepRunner(routes, ranks, slowness); });
  parallel_for(steps, [&](std::size_t step) {
    StepRunner& runner = runners.local();
    aim(step, runner.targets());
    results[step] = runner.run();
  });
  PatternScore total;
  for (const PatternScore& result : results) {
    total.steps += result.steps;
    total.bandwidth += result.bandwidth;
    total.weighted_bandwidth += result.weighted_bandwidth;
    total.worst = std::max(total.worst, result.worst);
  }
  total.bandwidth /= static_cast<double>(std::max<std::size_t>(total.steps, 1));
  total.weighted_bandwidth /= static_cast<double>(std::max<std::size_t>(total.steps, 1));
  return total;
}

/// Within the places from `first` up to `last`.
void aim_shift(std::size_t distance, std::size_t first, std::size_t last, Targets& targets) {
  const std::span part = std::span(targets).subspan(first, last - first);
  const auto wrap = part.end() - static_cast<std::ptrdiff_t>(distance);
  std::iota(part.begin(), wrap, first + distance);
  std::iota(wrap, part.end(), first);
}

/// `order` is made of parts of one `size`, which each shift in themselves.
PatternScore shifts_in_parts(const NextHops& routes, std::span<const EndpointId> order, std::size_t size) {
  if (size < 2 || order.empty()) return {};
  std::vector<std::size_t> distances(size - 1);
  std::iota(distances.begin(), distances.end(), 1);
  Random(1).shuffle(distances);
  if (size * order.size() > kMostPlacesForAllShifts * kMostPlacesForAllShifts)
    distances.resize(std::min(size - 1, kSampledShifts));
  PatternScore score = run_steps(routes, order, distances.size(), [&](std::size_t step, Targets& targets) {
    for (std::size_t first = 0; first < targets.size(); first += size)
      aim_shift(distances[step], first, first + size, targets);
  });
  score.sampled = distances.size() + 1 < size;
  return score;
}

PatternScore rings_in_parts(const NextHops& routes, std::span<const EndpointId> order, std::size_t size) {
  std::vector<EndpointId> hosts;
  std::vector<std::pair<std::size_t, std::size_t>> rings;
  for (; !order.empty(); order = order.subspan(size)) {
    const std::size_t first = hosts.size();
    std::ranges::copy_if(order.first(size), std::back_inserter(hosts), &EndpointId::valid);
    if (hosts.size() - first < 2)
      hosts.resize(first);
    else
      rings.emplace_back(first, hosts.size());
  }
  return run_steps(routes, hosts, 2, [&](std::size_t step, Targets& targets) {
    for (const auto& [first, last] : rings) aim_shift(step == 0 ? 1 : last - first - 1, first, last, targets);
  });
}

}  // namespace

Pairings::Pairings(const Fabric& fabric) : hosts(hosts_by_lid(fabric)) {
  constexpr std::size_t kPairings = 200;
  constexpr std::uint64_t kSeed = 2026;
  // The standard fixes this generator's output, so that other programs can draw the same pairings.
  std::mt19937_64 random(kSeed);
  std::vector<std::uint16_t> deck(hosts.size());
  std::iota(deck.begin(), deck.end(), std::uint16_t{0});
  partners.assign(kPairings, std::vector(deck.size(), static_cast<std::uint16_t>(deck.size())));
  for (std::vector<std::uint16_t>& partner : partners) {
    for (std::size_t left = deck.size(); left > 1; --left) std::swap(deck[left - 1], deck[random() % left]);
    for (std::size_t i = 0; i < deck.size() / 2 * 2; ++i) partner[deck[i]] = deck[i ^ 1];
  }
}

PatternScore random_pairings(const NextHops& routes) {
  const Pairings pairings(routes.fabric());
  PatternScore score = run_steps(
      routes, pairings.hosts, pairings.partners.size(),
      [&](std::size_t step, Targets& targets) { std::ranges::copy(pairings.partners[step], targets.begin()); });
  score.sampled = true;
  return score;
}

PatternScore shifts(const NextHops& routes, std::span<const EndpointId> order) {
  return shifts_in_parts(routes, order, order.size());
}

PatternScore ring(const NextHops& routes, std::span<const EndpointId> order) {
  return rings_in_parts(routes, order, order.size());
}

PatternScore recursive_doubling(const NextHops& routes, std::span<const EndpointId> order) {
  return run_steps(routes, order, std::bit_width(order.size() - 1), [](std::size_t step, Targets& targets) {
    for (std::size_t place = 0; place < targets.size(); ++place) targets[place] = place ^ (std::size_t{1} << step);
  });
}

RailOrder::RailOrder(const Fabric& fabric, std::span<const EndpointId> order) {
  if (order.empty()) return;
  const std::vector<topology::Server> all = topology::find_servers(fabric);
  IdVector<EndpointId, const topology::Server*> server_of(fabric.endpoints().size());
  for (const topology::Server& server : all) {
    for (const EndpointId host : server) server_of[host] = server.size() > 1 ? &server : nullptr;
  }
  std::map<const topology::Server*, std::size_t> numbers;
  std::map<topology::Rail, std::map<std::size_t, EndpointId>> rails;
  for (const EndpointId host : order) {
    if (!host.valid() || server_of[host] == nullptr) continue;
    rails[topology::rail_of(fabric, host)][numbers.try_emplace(server_of[host], numbers.size()).first->second] = host;
  }
  servers = numbers.size();
  for (const auto& [rail, adapters] : rails) {
    if (adapters.size() < 2) continue;
    places.resize(places.size() + servers);
    for (const auto& [server, host] : adapters) places[places.size() - servers + server] = host;
  }
}

PatternScore rail_shifts(const NextHops& routes, const RailOrder& rails) {
  return shifts_in_parts(routes, rails.places, rails.servers);
}

PatternScore rail_rings(const NextHops& routes, const RailOrder& rails) {
  return rings_in_parts(routes, rails.places, rails.servers);
}

}  // namespace ibweave::analysis
