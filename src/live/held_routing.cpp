#include "live/held_routing.h"

#include <algorithm>

#include "engines/repair/lasting_lanes.h"
#include "tables/changes.h"

namespace ibweave::live {
namespace {

bool has_routes(const Fabric& fabric, const ForwardingTables& tables) {
  for (const SwitchId id : fabric.switches()) {
    const auto leads_on = [&](PortNumber number) {
      const PortId link = fabric.port_id(id, number);
      return link.valid() && fabric.port(link).peer.valid();
    };
    if (std::ranges::any_of(tables.row(id), leads_on)) return true;
  }
  return false;
}

/// Either may lack entries.
bool agree(const Fabric& fabric, const ForwardingTables& one, const ForwardingTables& other) {
  const auto fit = [](PortNumber a, PortNumber b) { return a == b || !a.valid() || !b.valid(); };
  return std::ranges::all_of(find_changes(fabric, one, other).switches,
                             [&](SwitchId id) { return std::ranges::equal(one.row(id), other.row(id), fit); });
}

bool is_free_of_loops(const Fabric& fabric, const Routing& routing) {
  return verify::verify(fabric, routing).of(verify::Traffic::kBetweenHosts).credit_loop.empty();
}

HeldRouting with_lanes(const Discovery& sweep, const ForwardingTables& tables, const Routing* remembered,
                       const pipeline::RouteRequest& request) {
  const Fabric& fabric = sweep.fabric;
  HeldRouting held{{tables}};
  held.is_remembered =
      remembered != nullptr && (sweep.last_router == LastRouter::kThisOne || agree(fabric, tables, remembered->tables));
  if (held.is_remembered) {
    held.routing.path_sls = remembered->path_sls;
    held.routing.sl2vl = remembered->sl2vl;
    return held;
  }
  held.routing.sl2vl = sweep.held_sl2vl;
  if (held.routing.sl2vl.empty() || is_free_of_loops(fabric, held.routing)) return held;

  // They need path SLs. If another of our kind has made them, those are the ones that we would give.
  held.lanes_are_known = false;
  if (remembered != nullptr) held.routing.path_sls = remembered->path_sls;
  if (remembered == nullptr || !is_free_of_loops(fabric, held.routing))
    held.routing.path_sls = engines::route_auto(fabric, request.auto_options).routing.path_sls;
  return is_free_of_loops(fabric, held.routing) ? held : HeldRouting{{tables}};
}

}  // namespace

std::optional<HeldRouting> infer_held_routing(const Discovery& sweep, const Routing* remembered,
                                              const pipeline::RouteRequest& request) {
  if (!sweep.held || !has_routes(sweep.fabric, *sweep.held)) return {};
  HeldRouting held = with_lanes(sweep, *sweep.held, remembered, request);
  // Ports that have just come up get their rows before any stage is sent.
  if (!held.routing.sl2vl.empty()) held.routing.sl2vl = engines::complete_sl2vl(sweep.fabric, held.routing);
  return held;
}

bool is_of_another_engine(const Fabric& fabric, const Routing& held) {
  const auto lid_of = [&](SwitchId id) { return fabric.endpoint(Fabric::endpoint_of(id)).lid; };
  std::vector<SwitchId> routed = fabric.switches().to_vector();
  std::erase_if(routed, [&](SwitchId id) { return !held.tables.port(id, lid_of(id)).valid(); });
  const auto lacks_one = [&](SwitchId id) {
    return std::ranges::any_of(routed, [&](SwitchId to) {
      return fabric.islands().of[id] == fabric.islands().of[to] && !held.tables.port(id, lid_of(to)).valid();
    });
  };
  return std::ranges::any_of(routed, lacks_one) ||
         !verify::verify(fabric, held).of(verify::Traffic::kAll).credit_loop.empty();
}

bool holds_tables_that_need_lanes(const Discovery& sweep) {
  return sweep.lanes > 1 && sweep.held && has_routes(sweep.fabric, *sweep.held) &&
         !is_free_of_loops(sweep.fabric, {*sweep.held});
}

}  // namespace ibweave::live
