#include "verify/senders.h"

namespace ibweave {
namespace {

bool same_rows(const SwitchModel& model, SwitchId id, PortNumber a, PortNumber b) {
  const Sl2VlTables& sl2vl = model.routing().sl2vl;
  if (model.has_plain_lanes() || !sl2vl.has_rows(id)) return true;
  for (const PortNumber out : IdRange<PortNumber>(1, model.fabric().ports(id).size())) {
    if (sl2vl.map(id, a, out) != sl2vl.map(id, b, out)) return false;
  }
  return true;
}

/// Ordered pairs among some hosts and other endpoints, by kind of traffic.
std::array<std::uint64_t, kTrafficKinds> pairs_among(std::uint64_t hosts, std::uint64_t others) {
  const std::uint64_t all = hosts + others;
  return {hosts * hosts - hosts, hosts * hosts - hosts + 2 * hosts * others, all * all - all};
}

}  // namespace

Senders::Senders(const SwitchModel& model)
    : model_(model), islands_(model.island_count()), place_(model.fabric().endpoints().size()) {
  const Fabric& fabric = model.fabric();
  IdVector<SwitchId, std::vector<std::size_t>> places_by_home(fabric.switches().size());
  for (const bool hosts : {true, false}) {
    for (const EndpointId id : fabric.endpoints()) {
      if (fabric.endpoint(id).is_host() == hosts && fabric.endpoint(id).home.valid()) add(id, places_by_home);
    }
  }
}

void Senders::add(EndpointId id, IdVector<SwitchId, std::vector<std::size_t>>& places_by_home) {
  const Endpoint& endpoint = model_.fabric().endpoint(id);
  const PathSls& sls = model_.routing().path_sls;
  std::vector<Sender>& senders = islands_[model_.island_of(endpoint.home)];
  for (const std::size_t place : places_by_home[endpoint.home]) {
    Sender& sender = senders[place];
    const bool same_sls = model_.sl_count() == 1 || sls.source_class(sender.node) == sls.source_class(endpoint.node);
    if (sender.is_host == endpoint.is_host() && same_sls &&
        same_rows(model_, endpoint.home, sender.entry.in, endpoint.home_port)) {
      if (++sender.count == 2) sender.second = id;
      place_[id] = place;
      return;
    }
  }
  places_by_home[endpoint.home].push_back(place_[id] = senders.size());
  senders.push_back({{endpoint.home, endpoint.home_port}, endpoint.is_host(), 1, id, EndpointId(), endpoint.node});
}

void Senders::count_pairs(Verification& verification) const {
  const Fabric& fabric = model_.fabric();
  const auto all = pairs_among(fabric.hosts().size(), fabric.endpoints().size() - fabric.hosts().size());
  auto disconnected = all;
  const auto connect = [&](std::uint64_t hosts, std::uint64_t members) {
    const auto joined = pairs_among(hosts, members - hosts);
    for (std::size_t kind = 0; kind < kTrafficKinds; ++kind) disconnected[kind] -= joined[kind];
  };
  for (const std::vector<Sender>& island : islands_) {
    std::uint64_t hosts = 0;
    std::uint64_t members = 0;
    for (const Sender& sender : island) {
      hosts += sender.is_host ? sender.count : 0;
      members += sender.count;
    }
    connect(hosts, members);
  }
  for (const EndpointId id : fabric.endpoints()) {  // cabled back to back
    const Endpoint& endpoint = fabric.endpoint(id);
    if (endpoint.home.valid()) continue;
    const EndpointId peer = model_.receiver(endpoint.port);
    if (id < peer) connect(std::uint64_t{endpoint.is_host()} + std::uint64_t{fabric.endpoint(peer).is_host()}, 2);
  }
  for (std::size_t kind = 0; kind < kTrafficKinds; ++kind) {
    verification.reports[kind].pairs = all[kind];
    verification.reports[kind].disconnected_pairs = disconnected[kind];
  }
}

}  // namespace ibweave
