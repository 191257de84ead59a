#include "analysis/score/patterns.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <string>

#include "analysis/score/pairings.h"
#include "fabric/describe.h"
#include "support/parallel.h"
#include "support/random.h"

namespace ibweave::analysis {
namespace {

constexpr std::size_t kMostPlacesForAllShifts = 4096;
constexpr std::size_t kSampledShifts = 128;
constexpr std::size_t kFlowsPerFetch = 64;
constexpr std::size_t kHopsPerFetch = 5;

/// For each place of an order, the place that it sends to. One beyond the order means that it does not send.
using Targets = std::vector<std::size_t>;

struct Seat {
  SwitchId home;
  Lid lid;  ///< none for an empty place
  Lid direct_peer;
  double slowness = 0;  ///< 1 / the rate of the host's cable
};

class StepRunner {
 public:
  StepRunner(const NextHops& routes, const std::vector<Seat>& places, const IdVector<PortId, double>& slowness)
      : routes_(routes), places_(places), slowness_(slowness), load_(slowness.size()), targets_(places.size()) {}

  Targets& targets() { return targets_; }

  /// The result has no steps if nobody sends.
  PatternScore run() {
    const std::size_t senders = send();
    PatternScore score{.steps = senders > 0 ? 1U : 0U, .worst = flows_.empty() ? 0U : 1U};
    std::size_t hop = 0;
    for (const Flow& flow : flows_) {
      std::uint32_t most = 1;
      double slowest = flow.slowness;
      for (; hop < flow.end; ++hop) {
        most = std::max(most, load_[links_[hop]]);
        slowest = std::max(slowest, load_[links_[hop]] * slowness_[links_[hop]]);
      }
      score.bandwidth += 1.0 / most;
      score.weighted_bandwidth += flow.slowness / slowest;
      score.worst = std::max(score.worst, most);
    }
    score.bandwidth /= static_cast<double>(std::max<std::size_t>(senders, 1));
    score.weighted_bandwidth /= static_cast<double>(std::max<std::size_t>(senders, 1));
    return score;
  }

 private:
  /// One that arrives.
  struct Flow {
    std::size_t end = 0;  ///< of its links
    double slowness = 0;
  };

  /// Each hop of a flow misses the cache. Taking many flows one hop at a time lets those misses overlap.
  void fetch_entries(std::size_t first, std::size_t last) {
    ahead_.clear();
    for (std::size_t place = first; place < last; ++place) {
      if (targets_[place] >= places_.size() || !places_[targets_[place]].lid.valid()) continue;
      ahead_.push_back({places_[place].home, places_[targets_[place]].lid});
    }
    for (std::size_t hop = 0; hop < kHopsPerFetch; ++hop) {
      std::erase_if(ahead_, [](const Seat& packet) { return !packet.home.valid(); });
      for (const Seat& packet : ahead_) __builtin_prefetch(&routes_.tables().row(packet.home)[packet.lid.index()]);
      for (Seat& packet : ahead_) {
        const PortId link = routes_.exit(packet.home, packet.lid);
        packet.home = link.valid() ? routes_.next(link) : SwitchId();
      }
    }
  }

  std::size_t send() {
    for (const PortId link : links_) load_[link] = 0;
    links_.clear();
    flows_.clear();
    std::size_t senders = 0;
    for (std::size_t place = 0; place < places_.size(); ++place) {
      if (place % kFlowsPerFetch == 0) fetch_entries(place, std::min(place + kFlowsPerFetch, places_.size()));
      if (targets_[place] >= places_.size()) continue;
      const Seat& from = places_[place];
      const Seat& to = places_[targets_[place]];
      if (!from.lid.valid() || !to.lid.valid()) continue;
      ++senders;
      const std::size_t start = links_.size();
      const auto take = [&](PortId link) { links_.push_back(link); };
      if (from.direct_peer == to.lid || routes_.follow(from.home, to.lid, take)) {
        flows_.push_back({links_.size(), std::max(from.slowness, to.slowness)});
      } else {
        links_.resize(start);
      }
    }
    for (const PortId link : links_) ++load_[link];
    return senders;
  }

  const NextHops& routes_;
  const std::vector<Seat>& places_;
  const IdVector<PortId, double>& slowness_;
  IdVector<PortId, std::uint32_t> load_;
  Targets targets_;
  std::vector<Seat> ahead_;
  std::vector<PortId> links_;
  std::vector<Flow> flows_;
};

PatternScore run_steps(const NextHops& routes, std::span<const EndpointId> order, std::size_t steps,
                       const std::function<void(std::size_t step, Targets& targets)>& aim) {
  if (order.size() < 2) return {};
  const Fabric& fabric = routes.fabric();
  IdVector<PortId, double> slowness(fabric.ports().size());
  for (const PortId id : fabric.ports()) slowness[id] = 1.0 / fabric.megabits_per_second(id);
  std::vector<Seat> places(order.size());
  for (std::size_t place = 0; place < order.size(); ++place) {
    if (!order[place].valid()) continue;
    const Endpoint& host = fabric.endpoint(order[place]);
    const EndpointId peer = direct_peer(fabric, order[place]);
    places[place] = {host.home, host.lid, peer.valid() ? fabric.endpoint(peer).lid : Lid(), slowness[host.port]};
  }

  std::vector<PatternScore> results(steps);
  PerThread<StepRunner> runners([&] { return StepRunner(routes, places, slowness); });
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

void aim_shift(std::size_t distance, Targets& targets) {
  const auto wrap = targets.end() - static_cast<std::ptrdiff_t>(distance);
  std::iota(targets.begin(), wrap, distance);
  std::iota(wrap, targets.end(), 0);
}

}  // namespace

PatternScore random_pairings(const NextHops& routes) {
  const Pairings pairings(routes.fabric());
  PatternScore score = run_steps(
      routes, pairings.hosts, pairings.partners.size(),
      [&](std::size_t step, Targets& targets) { std::ranges::copy(pairings.partners[step], targets.begin()); });
  score.sampled = true;
  return score;
}

PatternScore shifts(const NextHops& routes, std::span<const EndpointId> order) {
  if (order.size() < 2) return {};
  std::vector<std::size_t> distances(order.size() - 1);
  std::iota(distances.begin(), distances.end(), 1);
  Random(1).shuffle(distances);
  if (order.size() > kMostPlacesForAllShifts) distances.resize(kSampledShifts);
  PatternScore score = run_steps(routes, order, distances.size(),
                                 [&](std::size_t step, Targets& targets) { aim_shift(distances[step], targets); });
  score.sampled = distances.size() + 1 < order.size();
  return score;
}

PatternScore ring(const NextHops& routes, std::span<const EndpointId> order) {
  std::vector<EndpointId> hosts(order.begin(), order.end());
  std::erase(hosts, EndpointId());
  return run_steps(routes, hosts, 2,
                   [](std::size_t step, Targets& targets) { aim_shift(step == 0 ? 1 : targets.size() - 1, targets); });
}

PatternScore recursive_doubling(const NextHops& routes, std::span<const EndpointId> order) {
  return run_steps(routes, order, std::bit_width(order.size() - 1), [](std::size_t step, Targets& targets) {
    for (std::size_t place = 0; place < targets.size(); ++place) targets[place] = place ^ (std::size_t{1} << step);
  });
}

std::vector<EndpointId> hosts_by_name(const Fabric& fabric) {
  std::vector<EndpointId> hosts(fabric.hosts().begin(), fabric.hosts().end());
  IdVector<EndpointId, std::string> keys(fabric.endpoints().size());
  for (const EndpointId id : hosts) keys[id] = natural_order_key(fabric.node(fabric.endpoint(id).node).description);
  std::ranges::sort(hosts, [&](EndpointId a, EndpointId b) { return std::tie(keys[a], a) < std::tie(keys[b], b); });
  return hosts;
}

}  // namespace ibweave::analysis
