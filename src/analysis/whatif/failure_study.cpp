#include "analysis/whatif/failure_study.h"

#include <algorithm>
#include <utility>

#include "pipeline/carry_request.h"
#include "tables/carry_over.h"
#include "tables/link_loads.h"

namespace ibweave::analysis {
namespace {

double most_routes(const LinkLoads& loads) {
  const PortId busiest = busiest_link(loads);
  return busiest.valid() ? static_cast<double>(loads[busiest]) : 0;
}

}  // namespace

FailureStudy::FailureStudy(const Fabric& fabric, const Routing& before, pipeline::RouteRequest request)
    : fabric_(fabric), before_(before), request_(std::move(request)), ledger_(fabric, before.tables) {
  request_.control.progress = nullptr;  // failures are examined side by side
}

void FailureStudy::prepare_for_many_cables() {
  if (fabric_.islands().switches.size() != 1 || fabric_.has_planes()) return;
  if (verify::verify(fabric_, before_, {.control = request_.control}).of(verify::Traffic::kBetweenHosts).faults.empty())
    kept_.emplace(fabric_, carry_over(fabric_, before_, fabric_));
}

Impact FailureStudy::baseline(verify::Verdict verdict) const {
  return {
      .verdict = verdict, .ebb = ledger_.bandwidth(), .max_routes = most_routes(count_routes(fabric_, before_.tables))};
}

std::optional<Fabric> FailureStudy::remains_with_same_ids(const Equipment& failed) const {
  const auto joins_switches = [&](PortId id) {
    return fabric_.switch_at(id).valid() && fabric_.peer_switch(id).valid();
  };
  if (!kept_ || !failed.nodes.empty() || !std::ranges::all_of(failed.cables, joins_switches)) return {};
  Fabric remains = fabric_.without(failed.cables);
  return remains.islands().switches.size() == 1 ? std::optional(std::move(remains)) : std::nullopt;
}

Aftermath FailureStudy::examine(const Equipment& failed) const {
  Aftermath after{.remains = remains_with_same_ids(failed)};
  if (after.remains) {
    route_remains(after, &kept_.value());
    return after;
  }
  after = take_out(fabric_, failed);
  if (after.remains) route_remains(after, nullptr);
  return after;
}

/// `kept` is given if the remains have the whole fabric's ids.
void FailureStudy::route_remains(Aftermath& after, const Kept* kept) const {
  const Fabric& remains = after.remains.value();
  pipeline::RouteRequest request = pipeline::carry_request(fabric_, request_, remains);
  request.with_transition = false;
  std::optional<Routing> carried;
  if (kept != nullptr) {
    request.previous = &kept->routing;
    request.repair.survey = &kept->survey;
    request.standing = &kept->proof;
  } else {
    request.previous = &carried.emplace(carry_over(fabric_, before_, remains));
  }
  after.result = pipeline::route(remains, request);
  if (!after.result.verified) return;

  const Routing& routing = after.result.verified->routing();
  const NextHops hops(remains, routing.tables);
  Impact& impact = after.impact;
  impact.verdict = after.result.verified->verdict();
  impact.changed = after.result.changed.value_or(0);
  impact.max_routes =
      most_routes(kept != nullptr ? kept->survey.counted.loads_of(hops) : count_routes(remains, routing.tables));
  // On the whole fabric, an entry that still names a failed cable would seem to work.
  if (!after.lost_hosts.empty() || impact.verdict != verify::Verdict::kSafe) {
    impact.ebb = random_pairings(hops).bandwidth;
  } else {
    impact.ebb = kept != nullptr ? ledger_.bandwidth(routing.tables)
                                 : ledger_.bandwidth(carry_over(remains, routing, fabric_).tables);
  }
}

std::optional<verify::Transition> FailureStudy::transition(const Routing& installed, const Aftermath& after) const {
  if (!after.remains || !after.result.verified) return std::nullopt;
  const pipeline::VerifiedRouting& verified = *after.result.verified;
  return verify::judge_transition(*after.remains, carry_over(fabric_, installed, *after.remains), verified.routing(),
                                  verified.verification(), verified.promise(), request_.assumed);
}

}  // namespace ibweave::analysis
