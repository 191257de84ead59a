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

std::uint64_t most_routes(const LinkLoads& loads) {
  const PortId busiest = busiest_link(loads);
  return busiest.valid() ? loads[busiest] : 0;
}

}  // namespace

FailureStudy::FailureStudy(const Fabric& fabric, const Routing& before, pipeline::RouteRequest request)
    : fabric_(fabric), before_(before), request_(std::move(request)), ledger_(fabric, before.tables) {
  request_.control.progress = nullptr;  // failures are examined side by side
  if (fabric.islands().switches.size() != 1 || fabric.has_planes()) return;
  if (verify::verify(fabric, before, {.control = request_.control}).of(verify::Traffic::kBetweenHosts).faults.empty())
    kept_.emplace(fabric, carry_over(fabric, before, fabric));
}

Impact FailureStudy::baseline(verify::Verdict verdict) const {
  return {
      .verdict = verdict, .ebb = ledger_.bandwidth(), .max_routes = most_routes(count_routes(fabric_, before_.tables))};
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
  const FabricBuilder builder = to_builder(fabric_, failed);
  if (builder.nodes.empty()) {
    return {{fabric_.hosts().size(), verify::Verdict::kSafe}, {fabric_.hosts().begin(), fabric_.hosts().end()}};
  }
  Warnings given_already;
  after.lost_hosts = hosts_lost_in(after.remains.emplace(builder.build(given_already)));
  after.impact.hosts_lost = after.lost_hosts.size();
  route_remains(after, nullptr);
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
