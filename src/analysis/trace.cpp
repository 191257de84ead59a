#include "analysis/trace.h"

#include <set>

namespace ibweave::analysis {

Trace trace_path(const verify::SwitchModel& model, verify::Path path, std::optional<Sl> sl) {
  const Fabric& fabric = model.fabric();
  const Endpoint& source = fabric.endpoint(path.source);
  Trace trace{.path = path, .sl = sl.value_or(model.sl(source.node, path.destination))};
  if (model.owns(path.source, path.destination)) return trace;
  if (source.role != Role::kSwitch) trace.links.push_back({source.port});
  if (!source.home.valid()) {
    if (!model.owns(model.receiver(source.port), path.destination)) trace.fate = verify::Fate::kWrongDestination;
    return trace;
  }

  verify::LaneUse use;
  std::set<SwitchId> seen;
  for (verify::Arrival packet{source.home, source.home_port};;) {
    const verify::Hop hop = model.forward(packet, path.destination, trace.sl, use);
    const bool loops = !seen.insert(packet.at).second;
    if (!loops && hop.link.valid() && hop.out != kManagementPort) trace.links.push_back({hop.link, hop.lane});
    if (loops || !hop.goes_on()) {
      trace.fate = loops ? verify::Fate::kForwardingLoop : hop.fate;
      trace.where = packet.at;
      trace.entry = hop.out;
      return trace;
    }
    packet = hop.next;
  }
}

}  // namespace ibweave::analysis
