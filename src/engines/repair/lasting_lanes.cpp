#include "engines/repair/lasting_lanes.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace ibweave::engines {
namespace {

/// For each switch, itself if it had a table, or else a neighbour that had one.
IdVector<SwitchId, SwitchId> known_switches(const Fabric& fabric, const ForwardingTables& previous) {
  const auto is_known = [&](SwitchId id) {
    return id.valid() && previous.port(id, fabric.endpoint(Fabric::endpoint_of(id)).lid).valid();
  };
  IdVector<SwitchId, SwitchId> model(fabric.switches().size());
  for (const SwitchId id : fabric.switches()) {
    model[id] = id;
    for (const PortId port : fabric.ports(id)) {
      if (!is_known(model[id]) && is_known(fabric.peer_switch(port))) model[id] = fabric.peer_switch(port);
    }
  }
  return model;
}

bool was_routed(const Fabric& fabric, const ForwardingTables& previous, Lid lid) {
  for (const SwitchId id : fabric.switches()) {
    if (previous.port(id, lid).valid()) return true;
  }
  return false;
}

/// Nodes, or LIDs, that two sets of SLs treat alike, and that are all old or all new.
template <class Member>
struct JointClasses {
  struct Joint {
    Member model;
    bool survives = false;
    std::uint64_t size = 0;
  };

  void add(Member member, PathSls::Class old, PathSls::Class fresh, bool survives) {
    const auto [entry, is_new] = numbers.try_emplace({old, fresh, survives}, joints.size());
    if (is_new) joints.push_back({member, survives});
    ++joints[class_of[class_of.add(entry->second)]].size;
  }

  std::map<std::tuple<PathSls::Class, PathSls::Class, bool>, PathSls::Class> numbers;
  IdVector<Member, PathSls::Class> class_of;
  std::vector<Joint> joints;
};

PathSls complete_sls(const Fabric& fabric, const Routing& previous) {
  const IdVector<SwitchId, SwitchId> model = known_switches(fabric, previous.tables);
  IdVector<NodeId, NodeId> source_like(fabric.nodes().size());
  IdVector<Lid, Lid> destination_like(fabric.top_lid().index() + 1);
  for (const EndpointId id : fabric.endpoints()) {
    const Endpoint& endpoint = fabric.endpoint(id);
    const bool is_new = endpoint.home.valid() && !was_routed(fabric, previous.tables, endpoint.lid);
    const Endpoint& like = is_new ? fabric.endpoint(Fabric::endpoint_of(model[endpoint.home])) : endpoint;
    if (!is_new || !source_like[endpoint.node].valid()) source_like[endpoint.node] = like.node;
    for (const Lid lid : endpoint.lids()) destination_like[lid] = is_new ? like.lid : lid;
  }
  return previous.path_sls.copied_from(source_like, destination_like);
}

/// The row of another way in of the same kind, or else of another way out, or else lane 0.
LaneMap similar_row(const Fabric& fabric, const Sl2VlTables& tables, SwitchId id, PortNumber in, PortNumber out) {
  const auto to_switch = [&](PortNumber number) { return fabric.peer_switch(fabric.port_id(id, number)).valid(); };
  const IdRange<PortNumber> ports(0, fabric.ports(id).size());
  if (!tables.has_rows(id)) return LaneMap(Lane(0));
  for (const PortNumber other : ports) {
    if (const std::optional row = tables.map(id, other, out); row && to_switch(other) == to_switch(in)) return *row;
  }
  for (const PortNumber other : ports) {
    if (const std::optional row = tables.map(id, in, other); row && to_switch(other) == to_switch(out)) return *row;
  }
  return LaneMap(Lane(0));
}

}  // namespace

Sl2VlTables complete_sl2vl(const Fabric& fabric, const Routing& previous) {
  Sl2VlTables tables = previous.sl2vl;
  for (const SwitchId id : fabric.switches()) {
    const bool is_new = !previous.tables.port(id, fabric.endpoint(Fabric::endpoint_of(id)).lid).valid();
    if (!previous.sl2vl.has_rows(id) && !is_new) continue;
    for (const PortId in : fabric.ports(id)) {
      for (const PortId out : fabric.ports(id)) {
        const Port& from = fabric.port(in);
        const Port& to = fabric.port(out);
        if (!to.peer.valid() || (!from.peer.valid() && from.number != kManagementPort)) continue;
        if (previous.sl2vl.has_rows(id) && previous.sl2vl.map(id, from.number, to.number)) continue;
        tables.set(fabric, id, from.number, to.number, similar_row(fabric, previous.sl2vl, id, from.number, to.number));
      }
    }
  }
  return tables;
}

void complete_lanes(const Fabric& fabric, const Routing& previous, Routing& routing) {
  if (!previous.path_sls.all_zero()) routing.path_sls = complete_sls(fabric, previous);
  if (!previous.sl2vl.empty()) routing.sl2vl = complete_sl2vl(fabric, previous);
}

KeptSls keep_sls(const Fabric& fabric, const Routing& previous, const PathSls& fresh) {
  const PathSls& old = previous.path_sls;
  if (old.all_zero() && fresh.all_zero()) return {};
  IdVector<NodeId, bool> survives(fabric.nodes().size());
  JointClasses<Lid> destinations;
  for (const Lid lid : IdRange<Lid>(0, fabric.top_lid().index() + 1)) {
    const EndpointId owner = fabric.owner(lid);
    const bool is_old =
        owner.valid() && fabric.endpoint(owner).sends_data() && was_routed(fabric, previous.tables, lid);
    if (is_old) survives[fabric.endpoint(owner).node] = true;
    destinations.add(lid, old.destination_class(lid), fresh.destination_class(lid), is_old);
  }
  JointClasses<NodeId> sources;
  for (const NodeId id : fabric.nodes()) sources.add(id, old.source_class(id), fresh.source_class(id), survives[id]);

  KeptSls kept{{sources.class_of, destinations.class_of}};
  for (const auto& to : destinations.joints) {
    for (const auto& from : sources.joints) {
      const Sl sl = (from.survives && to.survives ? old : fresh).sl(from.model, to.model);
      kept.sls.set(sources.class_of[from.model], destinations.class_of[to.model], sl);
      kept.unlike_fresh += sl != fresh.sl(from.model, to.model) ? from.size * to.size : 0;
    }
  }
  return kept;
}

}  // namespace ibweave::engines
