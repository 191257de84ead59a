#include "verify/explanations.h"

#include <algorithm>
#include <array>

#include "support/parallel.h"
#include "verify/choice_walker.h"
#include "verify/choice_ways.h"
#include "verify/multicast_flood.h"

namespace ibweave::verify {
namespace {

/// Whether the tables may send `lid` over `link` and then over `next`.
bool takes_turn(const SwitchModel& model, Lid lid, PortId link, PortId next) {
  const Fabric& fabric = model.fabric();
  return std::ranges::all_of(std::array{link, next}, [&](PortId id) {
    return !is_choice(model, id, lid) ||
           model.other_choices({fabric.switch_at(id), PortNumber()}, lid).contains(fabric.port(id).number);
  });
}

/// Watches a walk for one dependency, and notes the packet if no other has been.
struct DependencySpotter {
  void operator()(Buffer buffer, const Hop& next) const { note(buffer, Buffer{next.link, next.lane} == successor); }
  void operator()(Buffer buffer, NextBuffers next) const { note(buffer, next.contains(out, successor.lane)); }
  void note(Buffer buffer, bool needs_successor) const {
    if (buffer == held && needs_successor && !cause.destination.valid()) cause = packet;
  }

  Buffer held;
  Buffer successor;
  PortNumber out;
  Path packet;
  Path& cause;
};

/// A packet of `traffic` that holds one buffer and needs the other.
template <class Walker>
Path cause_of_dependency(const SwitchModel& model, const Senders& senders, Traffic traffic, Buffer held,
                         Buffer successor) {
  Walker walker(model);
  Path cause;
  const auto note_for = [&](Path path) {
    return DependencySpotter{held, successor, model.fabric().port(successor.link).number, path, cause};
  };
  for (const Lid lid : lids_in_use(model.fabric())) {
    if (!takes_turn(model, lid, held.link, successor.link)) continue;
    walker.aim_at(lid);
    senders.for_each_flow(lid, [&](const Flow& flow) {
      if (flow.traffic <= traffic) walker.walk(flow.entry, flow.sl, note_for(flow.path));
    });
    if (cause.destination.valid()) return cause;
  }
  LaneUse unused;
  for (const MulticastTree& tree : model.routing().multicast) {
    flood(model, tree, unused, note_for({EndpointId(), tree.mlid}));
    if (cause.destination.valid()) break;
  }
  return cause;
}

LoopStep explain_step(const SwitchModel& model, const Senders& senders, Traffic traffic, Buffer held, Buffer next) {
  if (!model.is_adaptive())
    return {held.link, held.lane, cause_of_dependency<RouteWalker>(model, senders, traffic, held, next)};
  LoopStep step{held.link, held.lane, cause_of_dependency<ChoiceWalker>(model, senders, traffic, held, next)};
  for (const PortId link : {held.link, next.link}) {
    if (step.cause.source.valid() && is_choice(model, link, step.cause.destination))
      step.choices.push_back({model.fabric().switch_at(link), model.fabric().port(link).number});
  }
  return step;
}

void explain_fault(const SwitchModel& model, Fault& fault) {
  const auto [id, lid] = fault.example;
  const Endpoint& source = model.fabric().endpoint(id);
  const std::vector<Hop> way = find_way_to(model, {source.home, source.home_port}, lid, model.sl(source.node, lid),
                                           {fault.fate, fault.port, fault.where});
  SwitchId at = source.home;
  for (const Hop& hop : way) {
    if (hop.out != model.routing().tables.port(at, lid)) fault.choices.push_back({at, hop.out});
    at = hop.next.at;
  }
}

}  // namespace

void explain_loops(const SwitchModel& model, const Senders& senders, const DependencyGraph& dependencies,
                   Verification& verification) {
  std::vector<LoopStep> loop;  // one that narrower traffic can close stands for the wider kinds too
  for (std::size_t kind = 0; kind < kTrafficKinds; ++kind) {
    const auto traffic = static_cast<Traffic>(kind);
    const std::vector<Buffer> cycle = loop.empty() ? dependencies.find_cycle(traffic) : std::vector<Buffer>();
    for (std::size_t i = 0; i < cycle.size(); ++i)
      loop.push_back(explain_step(model, senders, traffic, cycle[i], cycle[(i + 1) % cycle.size()]));
    verification.reports[kind].credit_loop = loop;
  }
}

void explain_faults(const SwitchModel& model, Verification& verification) {
  for (TrafficReport& report : verification.reports) {
    parallel_for(std::min(report.faults.size(), kFaultsExplained),
                 [&](std::size_t i) { explain_fault(model, report.faults[i]); });
  }
}

}  // namespace ibweave::verify
