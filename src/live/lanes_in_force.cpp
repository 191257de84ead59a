#include "live/lanes_in_force.h"

#include <algorithm>
#include <utility>

#include "deadlock/lane_model.h"

namespace ibweave::live {

LanesInForce::LanesInForce(std::shared_ptr<const Fabric> fabric, const Routing& routing)
    : fabric_(std::move(fabric)),
      path_sls_(routing.path_sls),
      sl2vl_(routing.sl2vl),
      for_routes_(routing.needs_lanes() ? deadlock::LaneModel(SwitchGraph(*fabric_), routing).lanes() : 1),
      for_any_sl_(for_routes_) {
  if (!are_needed()) return;
  for (const PortId out : fabric_->switch_ports()) {
    const SwitchId id = fabric_->switch_at(out);
    for (const PortNumber in : IdRange<PortNumber>(0, fabric_->ports(id).size())) {
      const LaneMap row = map(id, in, fabric_->port(out).number);
      for (const Sl sl : IdRange<Sl>(0, kSlCount)) {
        if (row.lane(sl) != kDropLane) for_any_sl_ = std::max(for_any_sl_, row.lane(sl).index() + 1);
      }
    }
  }
}

Sl LanesInForce::path_sl(Lid source, Lid destination, Sl wish) const {
  if (path_sls_.all_zero()) return wish;
  if (!fabric_->owner(source).valid() || !fabric_->owner(destination).valid()) return Sl(0);
  return path_sls_.sl(fabric_->endpoint(fabric_->owner(source)).node, destination);
}

/// A port that was not cabled at the last routing can only have a host, which sends as the switch itself does.
LaneMap LanesInForce::map(SwitchId id, PortNumber in, PortNumber out) const {
  const auto row_for = [&](PortNumber from) {
    const bool exists = fabric_->port_id(id, from).valid() && fabric_->port_id(id, out).valid();
    return exists ? sl2vl_.map(id, from, out) : std::nullopt;
  };
  return row_for(in).value_or(row_for(kManagementPort).value_or(LaneMap(Lane(0))));
}

}  // namespace ibweave::live
