#include "analysis/trace.h"

#include <map>
#include <set>
#include <tuple>

#include "verify/choice_walker.h"
#include "verify/choice_ways.h"

namespace ibweave::analysis {
namespace {

/// For a packet that arrives by every choice.
void add_forks(const verify::SwitchModel& model, verify::Arrival start, Trace& trace) {
  using Ways = std::map<std::pair<SwitchId, PortNumber>, double>;  // by switch and way in
  verify::LaneUse unused;
  trace.ways = 0;
  for (Ways here{{{start.at, start.in}, 1}}; !here.empty();) {
    Ways next;
    std::vector<TracedFork>& forks = trace.forks.emplace_back();
    for (const auto& place : here) {
      const verify::Arrival packet{place.first.first, place.first.second};
      if (forks.empty() || forks.back().at != packet.at) forks.push_back({packet.at});
      model.for_each_choice(packet, trace.path.destination, trace.sl, unused, [&](const verify::Hop& hop) {
        forks.back().ports.add(hop.out);
        (hop.goes_on() ? next[{hop.next.at, hop.next.in}] : trace.ways) += place.second;
      });
    }
    here = std::move(next);
  }
  if (trace.ways == 1) trace.forks.clear();
}

/// False if every choice arrives.
bool trace_worst_choice(const verify::SwitchModel& model, verify::Arrival start, Trace& trace) {
  verify::ChoiceWalker walker(model, trace.sl.index() + 1);
  walker.aim_at(trace.path.destination);
  const verify::Outcome outcome = walker.walk(start, trace.sl, [](verify::Buffer, verify::NextBuffers) {});
  if (outcome.fate == verify::Fate::kArrives) return false;
  for (const verify::Hop& hop : verify::find_way_to(model, start, trace.path.destination, trace.sl, outcome)) {
    if (hop.link.valid() && hop.out != kManagementPort) trace.links.push_back({hop.link, hop.lane});
  }
  std::tie(trace.fate, trace.where, trace.entry) = std::tie(outcome.fate, outcome.where, outcome.port);
  return true;
}

}  // namespace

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

  if (model.is_adaptive()) {
    if (trace_worst_choice(model, {source.home, source.home_port}, trace)) return trace;
    add_forks(model, {source.home, source.home_port}, trace);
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
