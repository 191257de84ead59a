#include "api/score.h"

#include <algorithm>

#include <fmt/core.h>

#include "api/sets.h"
#include "api/words.h"

namespace ibweave::api {
namespace {

Json score_json(const analysis::PatternScore& pattern) {
  return {{"bandwidth", pattern.bandwidth},
          {"weighted_bandwidth", pattern.weighted_bandwidth},
          {"worst", pattern.worst},
          {"sampled", pattern.sampled}};
}

Json score_json(const ScoreResult& result, const ScoredRouting& routing) {
  const analysis::Score& score = routing.score;
  const Json links = json_list(result.busiest(score), [&](const analysis::LinkLoad& load) {
    return joined(link_json(result.fabric, load.link),
                  {{"routes", load.routes}, {"weighted_routes", load.weighted_routes}});
  });
  Json histogram = Json::array();
  const std::uint64_t width = result.bin_width();
  for (const std::size_t count : analysis::load_histogram(score, width)) {
    histogram.push_back({{"up_to_routes", histogram.size() * width}, {"links", count}});
  }
  Json object = {{"name", routing.name},
                 {"ebb", score.ebb.bandwidth},
                 {"weighted_ebb", score.ebb.weighted_bandwidth},
                 {"max_routes", score.max_routes},
                 {"weighted_max_routes", score.weighted_max_routes},
                 {"mean_hops", score.mean_hops},
                 {"max_hops", score.lengths.max_hops()},
                 {"stretch", score.lengths.stretch()},
                 {"unreachable_host_pairs", score.lengths.lost_pairs},
                 {"idle_links", score.idle_links},
                 {"shift", score_json(score.shift)},
                 {"ring", score_json(score.ring)},
                 {"recursive_doubling", score_json(score.recursive_doubling)},
                 {"histogram", histogram},
                 {"busiest_links", links}};
  if (const auto& found = routing.verification) {
    object.update({{"verdict", to_string(found->verdict(verify::Traffic::kBetweenHosts))}, {"lanes", found->lanes}});
    object.update(premises_json(found->premises));
  }
  if (routing.route_seconds) object["seconds"] = {{"route", *routing.route_seconds}};
  return object;
}

}  // namespace

std::vector<engines::Engine> parse_engine_set(std::string_view list, const Context& context) {
  const std::span all = engines::all_engines();
  return list == "all" ? std::vector(all.begin(), all.end()) : parse_engines(list, context);
}

void settle(ScoreRequest& request, const Context& context) {
  if (!request.routing.engines.empty()) return settle(request.routing, false, context);
  if (request.tables.empty()) throw InputError("there is nothing to score", "give TABLES, or --engines all");
  if (request.routing == RoutingOptions()) return;
  throw InputError("options such as --lanes, -a and -F steer engines, and none is to run",
                   "add --engines, or leave them out");
}

std::uint64_t ScoreResult::bin_width() const {
  std::uint64_t most = 0;
  for (const ScoredRouting& routing : routings) most = std::max(most, routing.score.max_routes);
  for (std::uint64_t power = 1;; power *= 10) {
    for (const std::uint64_t width : {power, 2 * power, 5 * power}) {
      if (width * kMostBins >= most) return width;
    }
  }
}

std::span<const analysis::LinkLoad> ScoreResult::busiest(const analysis::Score& score) const {
  return first(score.links, std::min(top, score.links.size() - score.idle_links));
}

ScoreResult score(const Fabric& fabric, const ScoreRequest& request, const Context& context) {
  require_one_plane(fabric);
  if (fabric.hosts().size() < 2) context.warn("the fabric has fewer than two hosts, so there is no traffic to score");
  const std::vector<EndpointId> asked = hosts_of(fabric, request.order);
  if (asked.size() == 1) context.warn("--order names one host, so the shift, ring and doubling patterns have no flows");
  const std::vector<engines::Engine>& engines = request.routing.engines;
  ScoreResult result{fabric, !engines.empty(), request.top};
  const auto add = [&](const std::string& name, const Routing& routing) -> ScoredRouting& {
    context.control.checkpoint("scoring", result.routings.size(), request.tables.size() + engines.size());
    std::string source = asked.empty() ? "the one that came with the tables" : request.order;
    std::vector<EndpointId> order = asked.empty() ? routing.host_order : asked;
    if (order.empty()) {
      source = "hosts by name";
      order = analysis::hosts_by_name(fabric);
    }
    analysis::Score figures = analysis::score_tables(fabric, routing.tables, order);
    if (figures.lengths.lost_pairs > 0) {
      context.warn(fmt::format("{}: no route for {}, so its loads are too low; `ibweave check` gives the cause", name,
                               counted(figures.lengths.lost_pairs, "host pair")));
    }
    return result.routings.emplace_back(ScoredRouting{name, source, std::move(figures)});
  };
  for (const std::string& name : request.tables) {
    const Routing routing = load_routing(fabric, {name}, context);
    ScoredRouting& scored = add(name, routing);
    if (result.compares_engines)
      scored.verification = verify::verify(fabric, routing, {.assumed = request.assumed, .control = context.control});
  }
  pipeline::RouteRequest resolved;
  if (result.compares_engines) resolved = resolve(fabric, request.routing, request.assumed, context);
  for (const engines::Engine& engine : engines) {
    resolved.engines = {engine};
    const pipeline::RouteResult routed = pipeline::route(fabric, resolved);
    result.refusals.insert(result.refusals.end(), routed.refusals.begin(), routed.refusals.end());
    if (!routed.verified) continue;
    ScoredRouting& scored = add(routed.engine, routed.verified->routing());
    scored.verification = routed.verified->verification();
    scored.route_seconds = routed.route_seconds;
  }
  result.bound = analysis::busiest_link_bound(fabric);
  return result;
}

Json to_json(const ScoreResult& result) {
  return {{"hosts", result.fabric.hosts().size()},
          {"lower_bound", result.bound.routes},
          {"weighted_lower_bound", result.bound.weighted_routes},
          {"routings", json_list(result.routings, [&](const ScoredRouting& one) { return score_json(result, one); })},
          {"refusals", refusals_json(result.refusals)}};
}

}  // namespace ibweave::api
