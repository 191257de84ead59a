#include <algorithm>
#include <map>
#include <vector>

#include "verify/senders.h"

namespace ibweave::verify {
namespace {

using PairsByTraffic = std::array<std::uint64_t, kTrafficKinds>;

struct Headcount {
  std::uint64_t hosts = 0;
  std::uint64_t others = 0;

  void add(const Endpoint& endpoint) { ++(endpoint.sends_data() ? hosts : others); }
};

/// Ordered pairs within one set.
PairsByTraffic pairs_among(Headcount set) {
  const auto [hosts, others] = set;
  const std::uint64_t all = hosts + others;
  return {hosts * hosts - hosts, hosts * hosts - hosts + 2 * hosts * others, all * all - all};
}

/// Ordered pairs with one end in each of two sets.
PairsByTraffic pairs_between(Headcount a, Headcount b) {
  const std::uint64_t all = 2 * (a.hosts + a.others) * (b.hosts + b.others);
  return {2 * a.hosts * b.hosts, all - 2 * a.others * b.others, all};
}

std::vector<std::size_t> islands_of(const SwitchModel& model, EndpointId id) {
  std::vector<std::size_t> islands;
  for (const EndpointId plane : model.fabric().planes(id)) {
    islands.push_back(model.island_of(model.fabric().endpoint(plane).home));
  }
  std::ranges::sort(islands);
  return islands;
}

}  // namespace

void count_pairs(const SwitchModel& model, Verification& verification) {
  const Fabric& fabric = model.fabric();
  PairsByTraffic connected{};
  const auto connect = [&](const PairsByTraffic& pairs) {
    for (std::size_t kind = 0; kind < kTrafficKinds; ++kind) connected[kind] += pairs[kind];
  };
  Headcount everyone;
  std::vector<Headcount> on_one_island(model.island_count());
  std::map<std::vector<std::size_t>, Headcount> on_several;
  for (const EndpointId id : fabric.endpoints()) {
    const Endpoint& endpoint = fabric.endpoint(id);
    if (endpoint.first_plane != id) continue;
    everyone.add(endpoint);
    if (model.is_meant_for_every_plane(id)) {
      on_several[islands_of(model, id)].add(endpoint);
    } else if (endpoint.home.valid()) {
      on_one_island[model.island_of(endpoint.home)].add(endpoint);
    } else if (const EndpointId peer = model.receiver(endpoint.port); id < peer) {
      Headcount back_to_back;
      for (const EndpointId end : {id, peer}) back_to_back.add(fabric.endpoint(end));
      connect(pairs_among(back_to_back));
    }
  }
  for (const Headcount set : on_one_island) connect(pairs_among(set));
  for (const auto& [islands, set] : on_several) {
    connect(pairs_among(set));
    for (const std::size_t island : islands) connect(pairs_between(set, on_one_island[island]));
  }
  const PairsByTraffic all = pairs_among(everyone);
  for (std::size_t kind = 0; kind < kTrafficKinds; ++kind) {
    verification.reports[kind].pairs = all[kind];
    verification.reports[kind].disconnected_pairs = all[kind] - connected[kind];
  }
}

}  // namespace ibweave::verify
