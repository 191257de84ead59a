#include "analysis/score/patterns.h"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <random>

#include "support/random.h"
#include "topology/rails.h"

namespace ibweave::analysis {
namespace {

constexpr std::size_t kMostPlacesForAllShifts = 4096;  // all shifts take time as the square of the places
constexpr std::size_t kSampledShifts = 128;

/// Within the places from `first` up to `last`.
void aim_shift(std::size_t distance, std::size_t first, std::size_t last, Targets& targets) {
  const std::span part = std::span(targets).subspan(first, last - first);
  const auto wrap = part.end() - static_cast<std::ptrdiff_t>(distance);
  std::iota(part.begin(), wrap, first + distance);
  std::iota(wrap, part.end(), first);
}

/// `order` is made of parts of one `size`, which each shift in themselves.
PatternScore shifts_in_parts(const Routes& routes, std::span<const EndpointId> order, std::size_t size) {
  if (size < 2 || order.empty()) return {};
  std::vector<std::size_t> distances(size - 1);
  std::iota(distances.begin(), distances.end(), 1);
  Random(1).shuffle(distances);
  if (size * order.size() > kMostPlacesForAllShifts * kMostPlacesForAllShifts)
    distances.resize(std::min(size - 1, kSampledShifts));
  // Shifts by like distances reach like parts of a fan.
  if (std::holds_alternative<const SpreadRoutes*>(routes.kind)) std::ranges::sort(distances);
  PatternScore score = run_steps(routes, order, distances.size(), [&](std::size_t step, Targets& targets) {
    for (std::size_t first = 0; first < targets.size(); first += size)
      aim_shift(distances[step], first, first + size, targets);
  });
  score.sampled = distances.size() + 1 < size;
  return score;
}

PatternScore rings_in_parts(const Routes& routes, std::span<const EndpointId> order, std::size_t size) {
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

PatternScore random_pairings(const Routes& routes) {
  const Pairings pairings(routes.fabric);
  PatternScore score = run_steps(
      routes, pairings.hosts, pairings.partners.size(),
      [&](std::size_t step, Targets& targets) { std::ranges::copy(pairings.partners[step], targets.begin()); });
  score.sampled = true;
  return score;
}

PatternScore shifts(const Routes& routes, std::span<const EndpointId> order) {
  return shifts_in_parts(routes, order, order.size());
}

PatternScore ring(const Routes& routes, std::span<const EndpointId> order) {
  return rings_in_parts(routes, order, order.size());
}

PatternScore recursive_doubling(const Routes& routes, std::span<const EndpointId> order) {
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

PatternScore rail_shifts(const Routes& routes, const RailOrder& rails) {
  return shifts_in_parts(routes, rails.places, rails.servers);
}

PatternScore rail_rings(const Routes& routes, const RailOrder& rails) {
  return rings_in_parts(routes, rails.places, rails.servers);
}

}  // namespace ibweave::analysis
