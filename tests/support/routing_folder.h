// Routings as the files that the program reads, and a small one that needs lanes.
#pragma once

#include <functional>
#include <string>

#include "formats/tables/table_writers.h"
#include "testing/files.h"
#include "testing/hand_routes.h"

namespace ibweave::test {

inline std::string collect(const std::function<void(const formats::TextSink&)>& write) {
  std::string text;
  write([&](std::string_view piece) { text += piece; });
  return text;
}

/// Writes any routing, safe or not, as `route` would.
inline void write_routing(const TempDir& dir, const Fabric& fabric, const Routing& routing,
                          formats::EntryComments comments = formats::EntryComments::kGuids) {
  const auto add = [&](std::string_view name, bool needed, const std::function<void(const formats::TextSink&)>& write) {
    needed ? void(dir.write(name, collect(write))) : void(std::filesystem::remove(dir / name));
  };
  add("opensm-lfts.dump", true,
      [&](const formats::TextSink& out) { formats::write_lfts(fabric, routing.tables, comments, {}, out); });
  add("path-sl.dump", !routing.path_sls.all_zero(),
      [&](const formats::TextSink& out) { formats::write_path_sls(fabric, routing.path_sls, {}, out); });
  add("sl2vl.dump", !routing.sl2vl.empty(),
      [&](const formats::TextSink& out) { formats::write_sl2vl(fabric, routing.sl2vl, out); });
  add("opensm.mcfdbs", !routing.multicast.empty(),
      [&](const formats::TextSink& out) { formats::write_mcfdbs(fabric, routing.multicast, out); });
}

/// Path SLs that can differ for every node and LID.
inline PathSls path_sls_from(const Fabric& fabric, const std::function<Sl(NodeId, Lid)>& sl_of) {
  IdVector<NodeId, PathSls::Class> sources;
  IdVector<Lid, PathSls::Class> destinations;
  for (PathSls::Class n = 0; n < fabric.nodes().size(); ++n) sources.add(n);
  for (PathSls::Class n = 0; n <= fabric.top_lid().index(); ++n) destinations.add(n);
  PathSls sls(sources, destinations);
  for (const PathSls::Class node : sources) {
    for (const PathSls::Class lid : destinations) {
      if (fabric.owner(Lid(lid)).valid()) sls.set(node, lid, sl_of(NodeId(node), Lid(lid)));
    }
  }
  return sls;
}

/// Gives every switch this row for all pairs of ports.
inline Sl2VlTables uniform_sl2vl(const Fabric& fabric, LaneMap map) {
  Sl2VlTables tables;
  for (const SwitchId id : fabric.switches()) {
    const IdRange<PortNumber> numbers(0, fabric.ports(id).size());
    for (const PortNumber in : numbers) {
      for (const PortNumber out : numbers) tables.set(fabric, id, in, out, map);
    }
  }
  return tables;
}

/// Shortest paths on a ring of odd length, with SL 1 for hosts' paths that cross one chosen cable.
inline Routing dateline_routing(const Fabric& ring) {
  Routing routing{shortest_tables(ring)};
  PortId dateline;
  for (const PortId id : ring.ports(SwitchId(0))) {
    if (ring.peer_switch(id).valid()) dateline = id;
  }
  routing.path_sls = path_sls_from(ring, [&](NodeId node, Lid lid) {
    const EndpointId from = ring.port(ring.port_id(node, PortNumber(1))).endpoint;
    if (ring.as_switch(node).valid() || from == ring.owner(lid)) return Sl(0);
    for (const PortId link : links_to(ring, routing.tables, from, lid).value_or(std::vector<PortId>())) {
      if (link == dateline || link == ring.port(dateline).peer) return Sl(1);
    }
    return Sl(0);
  });
  return routing;
}

}  // namespace ibweave::test
