#include "verify/senders.h"

namespace ibweave::verify {
namespace {

bool same_rows(const SwitchModel& model, SwitchId id, PortNumber a, PortNumber b) {
  const Sl2VlTables& sl2vl = model.routing().sl2vl;
  if (model.has_plain_lanes() || !sl2vl.has_rows(id)) return true;
  for (const PortNumber out : IdRange<PortNumber>(1, model.fabric().ports(id).size())) {
    if (sl2vl.map(id, a, out) != sl2vl.map(id, b, out)) return false;
  }
  return true;
}

/// A packet is not sent back by its own port, so it may fare better than its neighbours' do.
IdVector<SwitchId, PortSet> ports_in_groups(const SwitchModel& model) {
  const AdaptiveGroups& groups = model.routing().groups;
  IdVector<SwitchId, PortSet> all(model.is_adaptive() ? model.fabric().switches().size() : 0);
  for (const SwitchId id : all.ids()) {
    for (const AdaptiveGroup& group : groups.of(id)) all[id].add(groups.ports(group.ports));
  }
  return all;
}

bool enter_alike(const SwitchModel& model, const IdVector<SwitchId, PortSet>& in_groups, EndpointId a, EndpointId b) {
  const Fabric& fabric = model.fabric();
  if (fabric.planes(a).size() != fabric.planes(b).size()) return false;
  for (std::size_t i = 0; i < fabric.planes(a).size(); ++i) {
    const Endpoint& one = fabric.endpoint(fabric.planes(a)[i]);
    const Endpoint& other = fabric.endpoint(fabric.planes(b)[i]);
    if (one.home != other.home || !same_rows(model, one.home, one.home_port, other.home_port)) return false;
    if (model.is_adaptive() &&
        (in_groups[one.home].contains(one.home_port) || in_groups[one.home].contains(other.home_port)))
      return false;
  }
  return true;
}

}  // namespace

Senders::Senders(const SwitchModel& model)
    : model_(model),
      in_groups_(ports_in_groups(model)),
      islands_(model.island_count()),
      place_(model.fabric().endpoints().size()) {
  const Fabric& fabric = model.fabric();
  IdVector<SwitchId, std::vector<std::size_t>> places_by_home(fabric.switches().size());
  for (const bool hosts : {true, false}) {
    for (const EndpointId id : fabric.endpoints()) {
      const Endpoint& endpoint = fabric.endpoint(id);
      if (endpoint.sends_data() == hosts && endpoint.home.valid()) add(id, places_by_home[endpoint.home]);
    }
  }
}

void Senders::add(EndpointId id, std::vector<std::size_t>& places_at_home) {
  const Endpoint& endpoint = model_.fabric().endpoint(id);
  const PathSls& sls = model_.routing().path_sls;
  std::vector<Sender>& senders = islands_[model_.island_of(endpoint.home)];
  for (const std::size_t place : places_at_home) {
    Sender& sender = senders[place];
    const bool same_sls = model_.sl_count() == 1 || sls.source_class(sender.node) == sls.source_class(endpoint.node);
    if (sender.sends_data == endpoint.sends_data() && same_sls && enter_alike(model_, in_groups_, sender.first, id)) {
      if (++sender.count == 2) sender.second = id;
      place_[id] = place;
      return;
    }
  }
  places_at_home.push_back(place_[id] = senders.size());
  senders.push_back(
      {{endpoint.home, endpoint.home_port}, endpoint.sends_data(), id, endpoint.node, endpoint.first_plane});
}

}  // namespace ibweave::verify
