#include "verify/verify.h"

#include <algorithm>

#include "verify/dependencies.h"
#include "verify/multicast_flood.h"
#include "verify/pair_count.h"
#include "verify/row_proof.h"
#include "verify/senders.h"
#include "verify/sweep.h"
#include "verify/switch_model.h"

namespace ibweave::verify {
namespace {

std::vector<MulticastFault> add_multicast(const SwitchModel& model, Dependencies& dependencies, LaneUse& use) {
  std::vector<MulticastFault> faults;
  for (const MulticastTree& tree : model.routing().multicast) {
    const std::optional fault = flood(model, tree, use, [&](Buffer held, const Hop& next) {
      dependencies.add(Traffic::kBetweenHosts, held, next.out, next.lane);
    });
    if (fault) faults.push_back(*fault);
  }
  return faults;
}

/// Follows only the routes that the tables' rows leave in doubt. True if there is a credit loop.
bool judge_by_rows(const SwitchModel& model, const Control& control, Dependencies& dependencies, Sweep& sweep) {
  const IdVector<EndpointId, bool> marked = add_waits_by_row(model, dependencies);
  if (!dependencies.has_cycle(Traffic::kAll)) {
    sweep.judge([&](EndpointId id) { return marked[id]; }, control);
    return false;
  }
  dependencies.clear(Traffic::kAll);
  sweep.judge([&](EndpointId id) { return marked[id] || !model.fabric().endpoint(id).sends_data(); }, control);
  if (dependencies.has_cycle(Traffic::kWithHostToSwitch)) sweep.judge([](EndpointId) { return true; }, control);
  return dependencies.has_cycle(Traffic::kAll);
}

/// True if there is a credit loop.
bool judge_every_route(const Control& control, const Dependencies& dependencies, Sweep& sweep) {
  sweep.judge([](EndpointId) { return true; }, control);
  return dependencies.has_cycle(Traffic::kAll);
}

void explain_loops(const SwitchModel& model, const Senders& senders, const Dependencies& dependencies,
                   Verification& verification) {
  std::vector<LoopStep> loop;  // one that narrower traffic can close stands for the wider kinds too
  for (std::size_t kind = 0; kind < kTrafficKinds; ++kind) {
    const auto traffic = static_cast<Traffic>(kind);
    if (loop.empty()) loop = explain_cycle(model, senders, traffic, dependencies.find_cycle(traffic));
    verification.reports[kind].credit_loop = loop;
  }
}

Verification follow_routes(const Fabric& fabric, const Routing& routing, const VerifyOptions& options) {
  options.control.checkpoint("verifying", 0, 1);
  const SwitchModel model(fabric, routing, options.ignore_path_sls);
  const Senders senders(model);
  Verification verification;
  count_pairs(model, verification);
  LaneUse use;
  Dependencies dependencies(fabric, model.lane_count());
  verification.multicast_faults = add_multicast(model, dependencies, use);
  Sweep sweep(model, senders, dependencies);
  const bool rows_suffice = model.has_plain_lanes() && !model.may_forward_strays();
  const bool has_loop = rows_suffice ? judge_by_rows(model, options.control, dependencies, sweep)
                                     : judge_every_route(options.control, dependencies, sweep);
  sweep.report(use, verification);
  if (has_loop) explain_loops(model, senders, dependencies, verification);
  verification.lanes = use.highest.index() + 1;
  verification.lanes_folded = use.folded;
  return verification;
}

}  // namespace

std::string_view to_string(Verdict verdict) {
  constexpr std::array<std::string_view, 3> kNames = {"safe", "unsafe", "unproven"};
  return kNames[static_cast<std::size_t>(verdict)];
}

Verdict Verification::verdict(Traffic traffic) const {
  const TrafficReport& report = of(traffic);
  const bool broken_group = !std::ranges::all_of(multicast_faults, is_unproven, &MulticastFault::fate);
  if (report.unreachable_pairs > 0 || !report.credit_loop.empty() || broken_group) return Verdict::kUnsafe;
  const bool is_open = report.unproven_pairs > 0 || !multicast_faults.empty() || !premises.open_for(traffic).empty();
  return is_open ? Verdict::kUnproven : Verdict::kSafe;
}

Verification verify(const Fabric& fabric, const Routing& routing, const VerifyOptions& options) {
  Verification verification = follow_routes(fabric, routing, options);
  verification.premises = find_premises(fabric, routing, options.assumed);
  const std::string doubt = options.ignore_path_sls ? "" : doubt_about_lanes(routing, options.assumed);
  if (doubt.empty()) return verification;
  const Verification in_one_lane =
      follow_routes(fabric, routing, {.ignore_path_sls = true, .control = options.control});
  for (const Traffic traffic : {Traffic::kBetweenHosts, Traffic::kWithHostToSwitch, Traffic::kAll}) {
    if (in_one_lane.of(traffic).credit_loop.empty()) continue;
    verification.premises.open_questions.push_back({"in one lane there is a credit loop: " + doubt, traffic});
    break;
  }
  return verification;
}

}  // namespace ibweave::verify
