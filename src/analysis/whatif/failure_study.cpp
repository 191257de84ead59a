#include "analysis/whatif/failure_study.h"

#include <algorithm>
#include <map>
#include <utility>

#include "fabric/renumbering.h"
#include "pipeline/carry_request.h"
#include "tables/carry_over.h"
#include "tables/link_loads.h"

namespace ibweave::analysis {
namespace {

constexpr std::size_t kNoIsland = SIZE_MAX;

std::size_t island_of(const Fabric& fabric, EndpointId host) {
  return fabric.endpoint(host).home.valid() ? fabric.islands().of[fabric.endpoint(host).home] : kNoIsland;
}

std::uint64_t most_routes(const Fabric& fabric, const ForwardingTables& tables) {
  const LinkLoads loads = count_routes(fabric, tables);
  const PortId busiest = busiest_link(loads);
  return busiest.valid() ? loads[busiest] : 0;
}

}  // namespace

FailureStudy::FailureStudy(const Fabric& fabric, const Routing& before, pipeline::RouteRequest request)
    : fabric_(fabric), before_(before), request_(std::move(request)), ledger_(fabric, before.tables) {
  request_.control.progress = nullptr;  // failures are examined side by side
}

Impact FailureStudy::baseline(verify::Verdict verdict) const {
  return {.verdict = verdict, .ebb = ledger_.bandwidth(), .max_routes = most_routes(fabric_, before_.tables)};
}

/// Of the pieces that an island breaks into, the one with the most hosts lives on.
std::vector<EndpointId> FailureStudy::hosts_lost_in(const Fabric& remains) const {
  const Renumbering now(fabric_, remains);
  std::map<std::size_t, std::map<std::size_t, std::vector<EndpointId>>> by_island_and_piece;
  std::vector<EndpointId> lost;
  for (const EndpointId host : fabric_.hosts()) {
    const EndpointId same = now(host);
    if (!same.valid()) {
      lost.push_back(host);
    } else {
      by_island_and_piece[island_of(fabric_, host)][island_of(remains, same)].push_back(host);
    }
  }
  for (auto& [island, by_piece] : by_island_and_piece) {
    by_piece.erase(std::ranges::max_element(by_piece, {}, [](const auto& piece) { return piece.second.size(); }));
    for (const auto& [piece, hosts] : by_piece) lost.insert(lost.end(), hosts.begin(), hosts.end());
  }
  std::ranges::sort(lost);
  return lost;
}

Aftermath FailureStudy::examine(const Equipment& failed) const {
  const FabricBuilder builder = to_builder(fabric_, failed);
  if (builder.nodes.empty()) {
    return {{fabric_.hosts().size(), verify::Verdict::kSafe}, {fabric_.hosts().begin(), fabric_.hosts().end()}};
  }
  Warnings given_already;
  Aftermath after;
  const Fabric& remains = after.remains.emplace(builder.build(given_already));
  after.lost_hosts = hosts_lost_in(remains);
  after.impact.hosts_lost = after.lost_hosts.size();

  const Routing previous = carry_over(fabric_, before_, remains);
  pipeline::RouteRequest request = pipeline::carry_request(fabric_, request_, remains);
  request.previous = &previous;
  request.with_transition = false;
  after.result = pipeline::route(remains, request);
  if (!after.result.verified) return after;

  const Routing& routing = after.result.verified->routing();
  after.impact.verdict = after.result.verified->verdict();
  after.impact.changed = after.result.changed.value_or(0);
  after.impact.max_routes = most_routes(remains, routing.tables);
  // On the whole fabric, an entry that still names a failed cable would seem to work.
  const bool as_on_whole = after.lost_hosts.empty() && after.impact.verdict == verify::Verdict::kSafe;
  after.impact.ebb = as_on_whole ? ledger_.bandwidth(carry_over(remains, routing, fabric_).tables)
                                 : random_pairings(NextHops(remains, routing.tables)).bandwidth;
  return after;
}

std::optional<verify::Transition> FailureStudy::transition(const Routing& installed, const Aftermath& after) const {
  if (!after.remains || !after.result.verified) return std::nullopt;
  const pipeline::VerifiedRouting& verified = *after.result.verified;
  return verify::judge_transition(*after.remains, carry_over(fabric_, installed, *after.remains), verified.routing(),
                                  verified.verification(), verified.promise(), request_.assumed);
}

}  // namespace ibweave::analysis
