#include "verify/unicast_proof.h"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>

#include "support/parallel.h"
#include "verify/choice_rows.h"
#include "verify/choice_walker.h"
#include "verify/explanations.h"
#include "verify/row_proof.h"
#include "verify/senders.h"

namespace ibweave::verify {
namespace {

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

/// One thread's share of the destinations.
template <class Walker>
struct DestinationJudge {
  void judge(const Endpoint& destination, const Senders& senders, DependencyGraph& dependencies) {
    for (const Lid lid : destination.lids()) {
      walker.aim_at(lid);
      senders.for_each_flow(lid, [&](const Flow& flow) {
        const Outcome outcome = walker.walk(flow.entry, flow.sl, dependencies.adder(flow.traffic));
        if (flow.fails_by(outcome.fate)) failures.emplace_back(flow, outcome);
      });
    }
    // A pair counts once, and a proven failure of one LID or plane outweighs doubt about another.
    if (destination.lmc > 0 || has_planes) {
      std::ranges::stable_sort(failures, {},
                               [](const auto& f) { return std::pair(f.first.sender, is_unproven(f.second.fate)); });
    }
    EndpointId last_sender;
    for (const auto& [flow, outcome] : failures) {
      if (std::exchange(last_sender, flow.sender) == flow.sender) continue;
      tally.add(flow.traffic, {outcome.fate, outcome.where, outcome.port, flow.pairs, flow.path});
    }
    failures.clear();
  }

  Walker walker;
  bool has_planes = false;
  std::vector<std::pair<Flow, Outcome>> failures;
  FaultTally tally;
};

/// Has `follow(wanted)` walk to no more destinations than the tables' rows leave in doubt. True for a credit loop.
template <class Follow>
bool follow_where_needed(const SwitchModel& model, DependencyGraph& dependencies, LaneUse& use, Follow follow) {
  const bool has_strays = model.is_adaptive() ? model.fabric().has_planes() : model.may_forward_strays();
  if (model.has_plain_lanes() && !has_strays) {
    const IdVector<EndpointId, bool> marked = model.is_adaptive()
                                                  ? add_choices_by_row(model, dependencies)
                                                  : add_dependencies_by_row(model, nullptr, dependencies, use);
    if (!dependencies.has_cycle(Traffic::kAll)) {
      follow([&](EndpointId id) { return marked[id]; });
      return false;
    }
    dependencies.clear(Traffic::kAll);  // the rows may have given too many of these
    follow([&](EndpointId id) { return marked[id] || !model.fabric().endpoint(id).sends_data(); });
    if (!dependencies.has_cycle(Traffic::kWithHostToSwitch)) return dependencies.has_cycle(Traffic::kAll);
  } else if (const std::optional classes =
                 has_strays || model.is_adaptive() ? std::nullopt : find_lane_classes(model)) {
    LaneUse by_rows;
    const IdVector<EndpointId, bool> marked = add_dependencies_by_row(model, &*classes, dependencies, by_rows);
    if (std::ranges::count(marked, true) == 0 && !dependencies.has_cycle(Traffic::kAll)) {
      use.add(by_rows);
      return false;
    }
    dependencies.clear(Traffic::kWithHostToSwitch);
    dependencies.clear(Traffic::kAll);
  }
  follow([](EndpointId) { return true; });
  return dependencies.has_cycle(Traffic::kAll);
}

/// True for a credit loop.
template <class Walker>
bool judge_destinations(const SwitchModel& model, const Senders& senders, const Control& control,
                        DependencyGraph& dependencies, LaneUse& use, Verification& verification) {
  constexpr std::size_t kPerCheckpoint = 64 * kLidsPerTask;
  const Fabric& fabric = model.fabric();
  PerThread<DestinationJudge<Walker>> judges([&] {
    return DestinationJudge<Walker>{Walker(model), fabric.has_planes()};
  });
  IdVector<EndpointId, bool> judged(fabric.endpoints().size());
  const bool has_loop =
      follow_where_needed(model, dependencies, use, [&](const std::function<bool(EndpointId)>& wanted) {
        std::vector<EndpointId> ids;
        for (const Lid lid : lids_in_use(fabric)) {
          if (const EndpointId id = fabric.owner(lid); !judged[id] && wanted(id)) judged[ids.emplace_back(id)] = true;
        }
        for (std::size_t start = 0; start < ids.size(); start += kPerCheckpoint) {
          control.checkpoint("verifying", start, ids.size());
          parallel_blocks(std::min(kPerCheckpoint, ids.size() - start), kLidsPerTask,
                          [&](std::size_t first, std::size_t last) {
                            for (std::size_t i = first; i < last; ++i)
                              judges.local().judge(fabric.endpoint(ids[start + i]), senders, dependencies);
                          });
        }
      });
  FaultTally total;
  judges.for_each([&](const DestinationJudge<Walker>& judge) {
    total.add_cumulatively(judge.tally);
    use.add(judge.walker.lane_use());
    if constexpr (std::same_as<Walker, ChoiceWalker>) judge.walker.report_way_back(verification.way_back);
  });
  total.report(verification);
  return has_loop;
}

}  // namespace

void judge_unicast(const SwitchModel& model, const Control& control, DependencyGraph& dependencies, LaneUse& use,
                   Verification& verification) {
  const Senders senders(model);
  const auto judge = model.is_adaptive() ? judge_destinations<ChoiceWalker> : judge_destinations<RouteWalker>;
  if (judge(model, senders, control, dependencies, use, verification))
    explain_loops(model, senders, dependencies, verification);
  if (model.is_adaptive()) explain_faults(model, verification);
}

}  // namespace ibweave::verify
