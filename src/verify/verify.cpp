#include "verify/verify.h"

#include <algorithm>

#include "verify/multicast_flood.h"
#include "verify/senders.h"
#include "verify/standing_proof.h"
#include "verify/unicast_proof.h"

namespace ibweave::verify {
namespace {

Verification follow_routes(const SwitchModel& model, const VerifyOptions& options) {
  options.control.checkpoint("verifying", 0, 1);
  Verification verification;
  count_pairs(model, verification);
  LaneUse use;
  DependencyGraph dependencies(model, model.lane_count());
  for (const MulticastTree& tree : model.routing().multicast) {
    const std::optional fault = flood(model, tree, use, dependencies.adder(Traffic::kBetweenHosts));
    if (fault) verification.multicast_faults.push_back(*fault);
  }
  if (options.standing == nullptr || !options.standing->extends_to(model, dependencies)) {
    if (options.standing != nullptr) dependencies.clear(Traffic::kAll);
    judge_unicast(model, options.control, dependencies, use, verification);
  }
  verification.lanes = use.highest.index() + 1;
  verification.lanes_folded = use.folded;
  return verification;
}

}  // namespace

Verdict Verification::verdict(Traffic traffic) const {
  const TrafficReport& report = of(traffic);
  const bool broken_group = !std::ranges::all_of(multicast_faults, is_unproven, &MulticastFault::fate);
  return verdict_of(report.unreachable_pairs > 0 || !report.credit_loop.empty() || broken_group,
                    report.unproven_pairs > 0 || !multicast_faults.empty() || !premises.open_for(traffic).empty());
}

Verification verify(const Fabric& fabric, const Routing& routing, const VerifyOptions& options) {
  Verification verification =
      follow_routes({fabric, routing, options.ignore_path_sls, options.assumed.is_static}, options);
  verification.premises = find_premises(fabric, routing, options.assumed);
  const std::string doubt = doubt_about_lanes(routing, options.assumed);
  if (options.ignore_path_sls || doubt.empty()) return verification;
  const Verification on_sl0 = follow_routes({fabric, routing, true, options.assumed.is_static}, options);
  for (const Traffic traffic : {Traffic::kBetweenHosts, Traffic::kWithHostToSwitch, Traffic::kAll}) {
    if (on_sl0.of(traffic).credit_loop.empty()) continue;
    verification.premises.open_questions.push_back({"in one lane there is a credit loop: " + doubt, traffic});
    break;
  }
  return verification;
}

}  // namespace ibweave::verify
