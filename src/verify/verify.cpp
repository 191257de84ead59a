#include "verify/verify.h"

#include <algorithm>

#include "verify/dependencies.h"
#include "verify/multicast_flood.h"
#include "verify/row_proof.h"
#include "verify/senders.h"
#include "verify/sweep.h"
#include "verify/switch_model.h"

namespace ibweave {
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

bool is_proven_by_rows(const SwitchModel& model, LaneUse& use, Verification& verification) {
  if (!model.has_plain_lanes() || model.island_count() != 1) return false;
  Dependencies dependencies(model.fabric(), model.lane_count());
  if (!add_waits_by_row(model, dependencies)) return false;
  verification.multicast_faults = add_multicast(model, dependencies, use);
  return dependencies.find_cycle(Traffic::kAll).empty();
}

void judge_every_route(const SwitchModel& model, const Senders& senders, const Control& control, LaneUse& use,
                       Verification& verification) {
  Dependencies dependencies(model.fabric(), model.lane_count());
  sweep(model, senders, control, dependencies, use, verification);
  verification.multicast_faults = add_multicast(model, dependencies, use);
  if (dependencies.find_cycle(Traffic::kAll).empty()) return;

  std::vector<LoopStep> loop;  // one that narrower traffic can close stands for the wider kinds too
  for (std::size_t kind = 0; kind < kTrafficKinds; ++kind) {
    const auto traffic = static_cast<Traffic>(kind);
    if (loop.empty()) loop = explain_cycle(model, senders, traffic, dependencies.find_cycle(traffic));
    verification.reports[kind].credit_loop = loop;
  }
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
  return report.unproven_pairs > 0 || !multicast_faults.empty() ? Verdict::kUnproven : Verdict::kSafe;
}

Verification verify(const Fabric& fabric, const Routing& routing, const VerifyOptions& options) {
  options.control.checkpoint("verifying", 0, 1);
  const SwitchModel model(fabric, routing, options.ignore_path_sls);
  const Senders senders(model);
  Verification verification;
  senders.count_pairs(verification);
  LaneUse use;
  if (!is_proven_by_rows(model, use, verification))
    judge_every_route(model, senders, options.control, use, verification);
  verification.lanes = use.highest.index() + 1;
  verification.lanes_folded = use.folded;
  return verification;
}

}  // namespace ibweave
