#include "verify/lane_classes.h"

#include <algorithm>
#include <atomic>
#include <limits>

#include "support/parallel.h"

namespace ibweave::verify {
namespace {

/// By the way out. False if one is not as find_lane_classes() needs it.
bool read_lanes(const SwitchModel& model, SwitchId id, PortNumber in, std::vector<Lane>& lanes) {
  const Fabric& fabric = model.fabric();
  lanes.assign(fabric.ports(id).size(), Lane(0));
  for (const PortId out : fabric.ports(id)) {
    if (!fabric.port(out).peer.valid()) continue;
    const std::optional<LaneMap> map = model.routing().sl2vl.map(id, in, fabric.port(out).number);
    if (!map) return false;
    const Lane lane = lanes[fabric.port(out).number.index()] = map->lane(Sl(0));
    if (lane == kDropLane || (lane != Lane(0) && !fabric.peer_switch(out).valid())) return false;
  }
  return true;
}

bool classify_ports(const SwitchModel& model, SwitchId id, LaneClasses& classes) {
  const Fabric& fabric = model.fabric();
  std::vector<LaneClasses::Examples>& examples = classes.examples[id];
  std::vector<std::vector<Lane>> rows(fabric.ports(id).size());
  for (const PortId in : fabric.ports(id)) {
    const PortNumber port = fabric.port(in).number;
    if (!fabric.port(in).peer.valid() && port != kManagementPort) continue;
    if (!read_lanes(model, id, port, rows[port.index()])) return false;
    const auto fits = [&](const LaneClasses::Examples& known) {
      for (const PortNumber out : IdRange<PortNumber>(0, rows.size())) {
        const PortNumber other = known.for_way_out(out);
        if (out != port && out != other && rows[port.index()][out.index()] != rows[other.index()][out.index()])
          return false;
      }
      return true;
    };
    const auto number = static_cast<std::size_t>(std::ranges::find_if(examples, fits) - examples.begin());
    if (number == std::numeric_limits<LaneClasses::Set>::digits) return false;
    if (number == examples.size()) {
      examples.push_back({port});
    } else if (!examples[number].second.valid()) {
      examples[number].second = port;
    }
    classes.of[in] = static_cast<LaneClasses::Set>(1U << number);
    if (!fabric.peer_switch(in).valid()) classes.of_endpoints[id] |= classes.of[in];
  }
  return true;
}

}  // namespace

std::optional<LaneClasses> find_lane_classes(const SwitchModel& model) {
  if (model.sl_count() > 1) return std::nullopt;
  const Fabric& fabric = model.fabric();
  LaneClasses classes;
  classes.of.assign(fabric.switch_ports().size(), 0);
  classes.examples.assign(fabric.switches().size(), {});
  classes.of_endpoints.assign(fabric.switches().size(), 0);
  std::atomic<bool> suits = true;
  parallel_for(fabric.switches().size(), [&](std::size_t i) {
    if (suits && !classify_ports(model, SwitchId(i), classes)) suits = false;
  });
  return suits ? std::optional(std::move(classes)) : std::nullopt;
}

}  // namespace ibweave::verify
