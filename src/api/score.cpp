#include "api/score.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "analysis/score/even_spreading.h"
#include "api/sets.h"
#include "api/words.h"
#include "fabric/renumbering.h"
#include "fabric/workload.h"
#include "tables/carry_over.h"

namespace ibweave::api {
namespace {

Json change_json(const ScoredRouting& first, const ScoredRouting& routing) {
  Json object = Json::object();
  const auto add = [&](const char* key, auto figure) {
    const std::optional change =
        percent_change(static_cast<double>(figure(first)), static_cast<double>(figure(routing)));
    object[key] = change ? Json(*change) : Json();
  };
  using analysis::Score;
  add("max_routes", [](const ScoredRouting& one) { return one.score.max_routes; });
  add("traffic", [](const ScoredRouting& one) { return one.traffic ? one.traffic->bandwidth : 0; });
  for (const auto& [key, member] : {std::pair("ebb", &Score::ebb),
                                    {"shift", &Score::shift},
                                    {"ring", &Score::ring},
                                    {"recursive_doubling", &Score::recursive_doubling},
                                    {"rail_all_to_all", &Score::rail_shift},
                                    {"rail_ring", &Score::rail_ring}})
    add(key, [pattern = member](const ScoredRouting& one) { return (one.score.*pattern).bandwidth; });
  return object;
}

Json score_json(const Fabric& fabric, const TrafficScore& traffic) {
  return {{"bandwidth", traffic.bandwidth},
          {"max_load", traffic.max_load},
          {"busiest_link", traffic.busiest.valid() ? link_json(fabric, traffic.busiest) : Json()}};
}

Json score_json(const analysis::PatternScore& pattern) {
  return {{"bandwidth", pattern.bandwidth},
          {"weighted_bandwidth", pattern.weighted_bandwidth},
          {"worst", amount_json(pattern.worst)},
          {"sampled", pattern.sampled}};
}

Json score_json(const ScoreResult& result, const ScoredRouting& routing) {
  const analysis::Score& score = routing.score;
  const Json links = json_list(result.busiest(score), [&](const analysis::LinkLoad& load) {
    return joined(link_json(result.fabric, load.link),
                  {{"routes", amount_json(load.routes)}, {"weighted_routes", load.weighted_routes}});
  });
  Json histogram = Json::array();
  const std::uint64_t width = result.bin_width();
  for (const std::size_t count : analysis::load_histogram(score, width)) {
    histogram.push_back({{"up_to_routes", histogram.size() * width}, {"links", count}});
  }
  constexpr std::array kKinds = {"static", "adaptive", "ideal"};
  Json object = {{"name", routing.name},
                 {"kind", kKinds.at(static_cast<std::size_t>(routing.kind))},
                 {"ebb", score.ebb.bandwidth},
                 {"weighted_ebb", score.ebb.weighted_bandwidth},
                 {"max_routes", amount_json(score.max_routes)},
                 {"weighted_max_routes", score.weighted_max_routes},
                 {"mean_hops", score.mean_hops},
                 {"max_hops", score.lengths.max_hops()},
                 {"stretch", score.lengths.stretch()},
                 {"unreachable_host_pairs", score.lengths.lost_pairs},
                 {"idle_links", score.idle_links},
                 {"shift", score_json(score.shift)},
                 {"ring", score_json(score.ring)},
                 {"recursive_doubling", score_json(score.recursive_doubling)},
                 {"rail_all_to_all", score.rail_shift.steps > 0 ? score_json(score.rail_shift) : Json()},
                 {"rail_ring", score.rail_ring.steps > 0 ? score_json(score.rail_ring) : Json()},
                 {"change_percent", change_json(result.routings.front(), routing)},
                 {"histogram", histogram},
                 {"busiest_links", links}};
  if (const auto& found = routing.verification) {
    object.update({{"verdict", to_string(found->verdict(verify::Traffic::kBetweenHosts))}, {"lanes", found->lanes}});
    object.update(premises_json(found->premises));
  }
  if (routing.traffic) object["traffic"] = score_json(result.fabric, *routing.traffic);
  if (routing.route_seconds) object["seconds"] = {{"route", *routing.route_seconds}};
  return object;
}

/// Null if all hosts take part.
std::shared_ptr<const Fabric> narrow_to(const Fabric& fabric, const std::string& set) {
  if (set.empty()) return nullptr;
  IdVector<EndpointId, bool> takes_part(fabric.endpoints().size());
  for (const EndpointId host : hosts_of(fabric, set)) takes_part[host] = true;
  Equipment others;
  for (const EndpointId host : fabric.hosts()) {
    if (!takes_part[host]) others.cables.push_back(fabric.endpoint(host).port);
  }
  Warnings of_the_rest;  // the whole has had its own
  return std::make_shared<const Fabric>(to_builder(fabric, others).build(of_the_rest));
}

/// Scores routings of the whole fabric for the hosts that take part.
class Scorer {
 public:
  Scorer(const Fabric& whole, const Fabric& scored, const ScoreRequest& request, const Context& context)
      : whole_(whole),
        scored_(scored),
        request_(request),
        context_(context),
        ranks_(hosts_of(whole, request.order)),
        traffic_(load_traffic(whole, request.traffic)) {
    if (scored.hosts().size() < 2) {
      context.warn(fmt::format("{} fewer than two hosts, so there is no traffic to score",
                               request.hosts.empty() ? "the fabric has" : "--hosts names"));
    }
    if (std::ranges::count_if(scored.islands().hosts, [](std::size_t hosts) { return hosts > 0; }) > 1)
      context.warn("the fabric falls into islands, and the flows between them count as getting no bandwidth");
    if (&whole != &scored) {
      const Renumbering now(whole, scored);
      const auto those_left = [&](const std::vector<EndpointId>& hosts) {
        std::vector<EndpointId> left = now(hosts);
        std::erase_if(left, [&](EndpointId host) { return !scored.endpoint(host).is_host(); });
        return left;
      };
      order_ = those_left(ranks_);
      for (const TrafficRow& row : traffic_)
        scored_traffic_.push_back({those_left(row.from), those_left(row.to), row.weight});
    } else {
      order_ = ranks_;
      scored_traffic_ = traffic_;
    }
    if (request.order.empty())
      order_ = hosts_by_name(scored);
    else if (order_.size() < 2)
      context.warn(fmt::format("--order names {} host{}, so the shift, ring and doubling patterns have no flows",
                               order_.empty() ? "no" : "one", request.hosts.empty() ? "" : " of --hosts"));
    if (!traffic_.empty() && busiest_host(scored, scored_traffic_) == 0)
      throw InputError({request.traffic.path}, "none of this traffic runs among --hosts", "name more hosts");
  }

  /// So that auto tunes for what it is scored by.
  void steer(engines::AutoOptions& options) const {
    options.ranks = ranks_;
    options.traffic = traffic_;
    if (&whole_ == &scored_) return;
    const Renumbering in_whole(scored_, whole_);
    if (!ranks_.empty() || scored_.hosts().size() < whole_.hosts().size()) options.ranks = in_whole(order_);
    options.traffic = scored_traffic_;
    for (TrafficRow& row : options.traffic) row = {in_whole(row.from), in_whole(row.to), row.weight};
  }

  [[nodiscard]] ScoredRouting score(const std::string& name, const Routing& given) const {
    std::optional<Routing> carried;
    const Routing& routing = &whole_ == &scored_ ? given : carried.emplace(carry_over(whole_, given, scored_));
    const bool has_own = request_.own_order && !routing.host_order.empty();
    const std::span<const EndpointId> order = has_own ? routing.host_order : order_;
    ScoredRouting scored =
        routing.adapts(scored_)
            ? score(name, SpreadRoutes(scored_, first_lids(scored_, scored_.hosts()), routing), order)
            : score(name, NextHops(scored_, routing.tables), order);
    if (request_.own_order && !has_own)
      context_.warn(name + ": no order came with these tables, so the hosts go by name");
    if (has_own) scored.order = "the one that came with the tables";
    if (const std::uint64_t lost = scored.score.lengths.lost_pairs; lost > 0)
      context_.warn(name + ": " + describe_lost_pairs(lost));
    return scored;
  }

  /// The levels of a tree are those of the whole, which a few hosts would not show.
  [[nodiscard]] ScoredRouting score_model() const {
    const analysis::EvenSpreading model = analysis::spread_evenly(scored_, &whole_);
    if (model.pairs_off_rule > 0) context_.warn(describe_off_rule(model.pairs_off_rule));
    ScoredRouting scored = score("adaptive", *model.routes, order_);
    scored.kind = RoutingKind::kIdeal;
    return scored;
  }

 private:
  template <class Routes>
  [[nodiscard]] ScoredRouting score(const std::string& name, const Routes& routes,
                                    std::span<const EndpointId> order) const {
    ScoredRouting scored{name, request_.order.empty() ? "hosts by name" : request_.order};
    if constexpr (std::same_as<Routes, NextHops>) {
      scored.score = analysis::score_tables(scored_, routes.tables(), order);
    } else {
      scored.score = analysis::score_spread(routes, order);
      scored.kind = RoutingKind::kAdaptive;
    }
    if (!traffic_.empty()) scored.traffic = score_traffic(routes, scored_traffic_);
    return scored;
  }

  const Fabric& whole_;
  const Fabric& scored_;
  const ScoreRequest& request_;
  const Context& context_;
  std::vector<EndpointId> ranks_;  // these two on the whole fabric
  TrafficMatrix traffic_;
  std::vector<EndpointId> order_;
  TrafficMatrix scored_traffic_;
};

}  // namespace

std::optional<double> percent_change(double from, double to) {
  return from > 0 ? std::optional(100 * (to - from) / from) : std::nullopt;
}

std::vector<engines::Engine> parse_engine_set(std::string_view list, const Context& context) {
  const std::span all = engines::all_engines();
  return list == "all" ? std::vector(all.begin(), all.end()) : parse_engines(list, context);
}

void settle(ScoreRequest& request, const Context& context) {
  if (request.own_order && !request.order.empty())
    throw InputError("--own-order does not go with --order", "give one of them");
  if (!request.routing.engines.empty()) return settle(request.routing, false, context);
  if (request.tables.size() == 0 && !request.adaptive)
    throw InputError("there is nothing to score", "give TABLES, --engines all, or --adaptive");
  if (request.routing == RoutingOptions()) return;
  throw InputError("options such as --lanes, -a and -F steer engines, and none is to run",
                   "add --engines, or leave them out");
}

std::uint64_t ScoreResult::bin_width() const {
  double most = 0;
  for (const ScoredRouting& routing : routings) most = std::max(most, routing.score.max_routes);
  for (std::uint64_t power = 1;; power *= 10) {
    for (const std::uint64_t width : {power, 2 * power, 5 * power}) {
      if (static_cast<double>(width * kMostBins) >= most) return width;
    }
  }
}

std::span<const analysis::LinkLoad> ScoreResult::busiest(const analysis::Score& score) const {
  return first(score.links, std::min(top, score.links.size() - score.idle_links));
}

ScoreResult score(const Fabric& fabric, const ScoreRequest& request, const Context& context) {
  require_one_plane(fabric);
  const std::vector<engines::Engine>& engines = request.routing.engines;
  const std::shared_ptr narrowed = narrow_to(fabric, request.hosts);
  ScoreResult result{narrowed ? *narrowed : fabric, !engines.empty(), request.top, narrowed};
  const Scorer scorer(fabric, result.fabric, request, context);
  const auto add = [&](const std::string& name, const Routing& routing) -> ScoredRouting& {
    context.control.checkpoint("scoring", result.routings.size(), request.tables.size() + engines.size());
    return result.routings.emplace_back(scorer.score(name, routing));
  };
  request.tables.for_each(fabric, request.assumed, context, [&](const std::string& name, const Routing& routing) {
    ScoredRouting& scored = add(name, routing);
    if (result.compares_engines)
      scored.verification = verify::verify(fabric, routing, {.assumed = request.assumed, .control = context.control});
  });
  pipeline::RouteRequest resolved;
  if (result.compares_engines) resolved = resolve(fabric, request.routing, request.assumed, context);
  scorer.steer(resolved.auto_options);
  for (const engines::Engine& engine : engines) {
    resolved.engines = {engine};
    const pipeline::RouteResult routed = pipeline::route(fabric, resolved);
    result.refusals.insert(result.refusals.end(), routed.refusals.begin(), routed.refusals.end());
    if (!routed.verified) continue;
    ScoredRouting& scored = add(routed.engine, routed.verified->routing());
    scored.verification = routed.verified->verification();
    scored.route_seconds = routed.route_seconds;
  }
  if (request.adaptive) result.routings.push_back(scorer.score_model());
  result.bound = analysis::busiest_link_bound(result.fabric);
  return result;
}

Json to_json(const ScoreResult& result) {
  return {{"hosts", result.fabric.hosts().size()},
          {"lower_bound", result.bound.routes},
          {"weighted_lower_bound", result.bound.weighted_routes},
          {"adaptive_lower_bound", result.bound.spread_routes},
          {"routings", json_list(result.routings, [&](const ScoredRouting& one) { return score_json(result, one); })},
          {"refusals", refusals_json(result.refusals)}};
}

}  // namespace ibweave::api
