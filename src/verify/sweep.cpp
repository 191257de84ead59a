#include "verify/sweep.h"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>

#include "support/parallel.h"
#include "verify/multicast_flood.h"
#include "verify/route_walker.h"

namespace ibweave::verify {
namespace {

/// A sender seen from one destination, which does not send to itself.
struct SenderFlow {
  EndpointId sender;  ///< the same in every plane
  Traffic traffic = Traffic::kAll;
  std::uint32_t pairs = 0;
  Path path;
  Arrival entry;
  Sl sl;
  bool is_stray = false;

  /// No tables could deliver a stray, so it may be lost anywhere. But it must not go round for ever.
  [[nodiscard]] bool fails_by(Fate fate) const {
    return is_stray ? fate == Fate::kForwardingLoop || is_unproven(fate) : fate != Fate::kArrives;
  }
};

/// Hosts come first, so a wait that the walker reports only once is reported for the narrowest kind of traffic.
template <class Visit>
void for_each_flow_to(EndpointId owner, const SwitchModel& model, const Senders& senders, Lid lid, Visit visit) {
  const Endpoint& destination = model.fabric().endpoint(owner);
  const std::span<const Sender> all = senders.reaching(destination);
  const std::size_t own_place = senders.place_of(owner);
  for (std::size_t place = 0; place < all.size(); ++place) {
    const Sender& sender = all[place];
    const std::uint32_t pairs = sender.count - (place == own_place ? 1 : 0);
    if (pairs == 0) continue;
    const auto traffic = static_cast<Traffic>(int{!sender.sends_data} + int{!destination.sends_data()});
    const Path path{sender.first == owner ? sender.second : sender.first, lid};
    visit(SenderFlow{sender.first_plane, traffic, pairs, path, sender.entry, model.sl(sender.node, lid)});
  }
}

template <class Visit>
void for_each_stray(const SwitchModel& model, const Senders& senders, Lid lid, Visit visit) {
  const Endpoint& destination = model.fabric().endpoint(model.fabric().owner(lid));
  for (std::size_t island = 0; island < model.island_count(); ++island) {
    if (model.owner_in(island, lid).valid()) continue;
    for (const Sender& sender : senders.on_island(island)) {
      if (!model.sends_strays(sender.first)) continue;
      const auto traffic = static_cast<Traffic>(int{!sender.sends_data} + int{!destination.sends_data()});
      const Path path{sender.first, lid};
      visit(
          SenderFlow{sender.first_plane, traffic, sender.count, path, sender.entry, model.sl(sender.node, lid), true});
    }
  }
}

template <class Visit>
void for_each_flow(const SwitchModel& model, const Senders& senders, Lid lid, Visit visit) {
  for (const EndpointId plane : model.fabric().planes(model.fabric().owner(lid))) {
    for_each_flow_to(plane, model, senders, lid, visit);
  }
  if (model.fabric().has_planes()) for_each_stray(model, senders, lid, visit);
}

class FaultTally {
 public:
  void add(Traffic traffic, const Fault& fault) {
    Fault& sum = faults_.try_emplace({traffic, fault.where, fault.fate, fault.port}).first->second;
    const std::uint64_t earlier = sum.pairs;
    if (earlier == 0 || fault.example < sum.example) sum = fault;
    sum.pairs = earlier + fault.pairs;
  }

  /// Counts each of `other`'s faults for its kind of traffic and all wider ones.
  void add_cumulatively(const FaultTally& other) {
    for (const auto& [key, fault] : other.faults_) {
      for (auto kind = static_cast<std::size_t>(std::get<Traffic>(key)); kind < kTrafficKinds; ++kind) {
        add(static_cast<Traffic>(kind), fault);
      }
    }
  }

  void report(Verification& verification) const {
    for (const auto& [key, fault] : faults_) {
      TrafficReport& report = verification.reports[static_cast<std::size_t>(std::get<Traffic>(key))];
      (is_unproven(fault.fate) ? report.unproven_pairs : report.unreachable_pairs) += fault.pairs;
      report.faults.push_back(fault);
    }
    for (TrafficReport& report : verification.reports) {
      std::ranges::stable_sort(report.faults, std::greater(), &Fault::pairs);
    }
  }

 private:
  std::map<std::tuple<Traffic, SwitchId, Fate, PortNumber>, Fault> faults_;
};

/// Whether the tables send `lid` over `link` and then over `next`.
bool takes_turn(const SwitchModel& model, Lid lid, PortId link, PortId next) {
  const Fabric& fabric = model.fabric();
  return std::ranges::all_of(std::array{link, next}, [&](PortId id) {
    return model.routing().tables.port(fabric.as_switch(fabric.port(id).node), lid) == fabric.port(id).number;
  });
}

Path cause_of_wait(const SwitchModel& model, const Senders& senders, Traffic traffic, Buffer held, Buffer awaited,
                   RouteWalker& walker) {
  Path cause;
  const auto note_for = [&](Path path) {
    return [&, path](Buffer buffer, const Hop& next) {
      if (buffer == held && Buffer{next.link, next.lane} == awaited && !cause.destination.valid()) cause = path;
    };
  };
  for (const Lid lid : IdRange<Lid>(1, model.fabric().top_lid().index() + 1)) {
    if (!model.fabric().owner(lid).valid() || !takes_turn(model, lid, held.link, awaited.link)) continue;
    walker.aim_at(lid);
    for_each_flow(model, senders, lid, [&](const SenderFlow& flow) {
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

}  // namespace

/// One thread's share of the sweep.
class Sweep::Sweeper {
 public:
  Sweeper(const SwitchModel& model, const Senders& senders, Dependencies& dependencies)
      : model_(model), senders_(senders), dependencies_(dependencies), walker_(model) {}

  void judge(const Endpoint& destination) {
    for (const Lid lid : destination.lids()) {
      walker_.aim_at(lid);
      for_each_flow(model_, senders_, lid, [&](const SenderFlow& flow) {
        const Outcome outcome = walker_.walk(flow.entry, flow.sl, [&](Buffer held, const Hop& next) {
          dependencies_.add(flow.traffic, held, next.out, next.lane);
        });
        if (flow.fails_by(outcome.fate)) failures_.push_back({flow, outcome});
      });
    }
    tally_failures(destination);
  }

  [[nodiscard]] const FaultTally& tally() const { return tally_; }
  [[nodiscard]] const LaneUse& lane_use() const { return walker_.lane_use(); }

 private:
  struct Failure {
    SenderFlow flow;
    Outcome outcome;
  };

  /// A pair counts once, and a proven failure of one LID or plane outweighs doubt about another.
  void tally_failures(const Endpoint& destination) {
    if (destination.lmc > 0 || model_.fabric().has_planes()) {
      std::ranges::stable_sort(failures_, {},
                               [](const Failure& f) { return std::pair(f.flow.sender, is_unproven(f.outcome.fate)); });
    }
    EndpointId last_sender;
    for (const auto& [flow, outcome] : failures_) {
      if (std::exchange(last_sender, flow.sender) == flow.sender) continue;
      tally_.add(flow.traffic, {outcome.fate, outcome.where, outcome.port, flow.pairs, flow.path});
    }
    failures_.clear();
  }

  const SwitchModel& model_;
  const Senders& senders_;
  Dependencies& dependencies_;
  RouteWalker walker_;
  std::vector<Failure> failures_;
  FaultTally tally_;
};

Sweep::Sweep(const SwitchModel& model, const Senders& senders, Dependencies& dependencies)
    : fabric_(model.fabric()),
      judged_(fabric_.endpoints().size()),
      sweepers_([&] { return Sweeper(model, senders, dependencies); }) {}

Sweep::~Sweep() = default;

void Sweep::judge(const std::function<bool(EndpointId)>& wanted, const Control& control) {
  constexpr std::size_t kPerTask = 64;  // neighbouring LIDs share their cache lines of the tables
  constexpr std::size_t kPerCheckpoint = 64 * kPerTask;
  std::vector<EndpointId> destinations;
  for (const Lid lid : IdRange<Lid>(1, fabric_.top_lid().index() + 1)) {
    const EndpointId owner = fabric_.owner(lid);
    if (!owner.valid() || judged_[owner] || !wanted(owner)) continue;
    judged_[owner] = true;
    destinations.push_back(owner);
  }
  for (std::size_t start = 0; start < destinations.size(); start += kPerCheckpoint) {
    control.checkpoint("verifying", start, destinations.size());
    const std::size_t count = std::min(kPerCheckpoint, destinations.size() - start);
    parallel_blocks(count, kPerTask, [&](std::size_t first, std::size_t last) {
      Sweeper& sweeper = sweepers_.local();
      for (std::size_t i = first; i < last; ++i) sweeper.judge(fabric_.endpoint(destinations[start + i]));
    });
  }
}

void Sweep::report(LaneUse& use, Verification& verification) {
  FaultTally total;
  sweepers_.for_each([&](const Sweeper& sweeper) {
    total.add_cumulatively(sweeper.tally());
    use = {std::max(use.highest, sweeper.lane_use().highest), use.folded || sweeper.lane_use().folded};
  });
  total.report(verification);
}

std::vector<LoopStep> explain_cycle(const SwitchModel& model, const Senders& senders, Traffic traffic,
                                    std::span<const Buffer> cycle) {
  RouteWalker walker(model);
  std::vector<LoopStep> steps;
  for (std::size_t i = 0; i < cycle.size(); ++i) {
    const Path cause = cause_of_wait(model, senders, traffic, cycle[i], cycle[(i + 1) % cycle.size()], walker);
    steps.push_back({cycle[i].link, cycle[i].lane, cause});
  }
  return steps;
}

}  // namespace ibweave::verify
