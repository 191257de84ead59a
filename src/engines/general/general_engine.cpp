#include "engines/general/general_engine.h"

#include <algorithm>
#include <memory>

#include "engines/by_switch.h"
#include "engines/general/negotiator.h"
#include "engines/tuning.h"
#include "support/parallel.h"

namespace ibweave::engines {
namespace {

/// Complete and legal routes.
struct Candidate {
  std::shared_ptr<const Strategy> strategy;
  TurnModel model;
  DestinationTrees to_switches;
  Balancer to_hosts;
  Quality quality;
};

/// A grid starts from an order that is nearly right, and so needs few searches anyway.
Thrift thrift_for(const SwitchGraph& graph, const topology::Grid* grid, Effort effort) {
  const std::size_t switches = graph.vertices().size();
  const bool is_dense = graph.channels().size() >= tuning::kLeastThriftyDegree * switches;
  const bool is_large = switches * graph.channels().size() > tuning::preset(effort).thrifty_from;
  return grid == nullptr && is_dense && is_large ? Thrift::kOn : Thrift::kOff;
}

DestinationTrees trees_for_switches(const SwitchGraph& graph, const std::vector<Vertex>& homes) {
  std::vector<Destination> switches;
  switches.reserve(homes.size());
  for (const Vertex v : homes) {
    switches.push_back({graph.fabric().endpoint(Fabric::endpoint_of(graph.switch_of(v))).lid, v});
  }
  return {graph, std::move(switches)};
}

class Portfolio {
 public:
  Portfolio(const deadlock::Turns& turns, const Demand& demand, const GeneralOptions& options, Thrift thrift,
            const Control& control)
      : turns_(turns), graph_(turns.graph()), demand_(demand), options_(options), control_(control), thrift_(thrift) {}

  /// True if the strategy gave up so little that no other is worth trying.
  bool enter(const std::shared_ptr<const Strategy>& strategy) {
    Negotiator negotiator(turns_, *strategy, demand_, thrift_, options_.stranded_work, control_);
    const double conflict = negotiator.conflict();
    // Dimension order is hard to find again once it has been bent, so it is judged as it stands too.
    if (conflict < tuning::kNoConflict || strategy->start) judge(strategy, negotiator);
    if (strategy->negotiable && (conflict >= tuning::kNoConflict || !strategy->starts_ideal)) {
      negotiator.negotiate(
          thrift_ == Thrift::kOn
              ? tuning::kThriftyRounds
              : tuning::preset(options_.effort).negotiation.count(graph_.vertices().size(), graph_.channels().size()));
      judge(strategy, negotiator);
    }
    return strategy->starts_ideal && conflict < (strategy->start ? tuning::kNoConflict : tuning::kSlightConflict);
  }

  std::optional<Candidate> winner() && { return std::move(best_); }

 private:
  struct Routes {
    DestinationTrees to_switches;
    Balancer to_hosts;
  };

  void judge(const std::shared_ptr<const Strategy>& strategy, const Negotiator& negotiator) {
    TurnModel model = negotiator.model();
    std::optional routes = thrift_ == Thrift::kOn ? route_thriftily(model, negotiator.sample()) : route_fully(model);
    if (!routes) return;  // only with path SLs, on a grid that has lost too much
    auto& [to_switches, to_hosts] = *routes;
    const Quality quality = measure(graph_, to_hosts);
    if (const std::optional rival = best_ ? best_->quality : options_.to_beat) {
      const bool as_easy = best_ && best_->strategy->plan.lanes() == strategy->plan.lanes() &&
                           best_->strategy->plan.uses_sls() == strategy->plan.uses_sls();
      if (advantage(quality, *rival) <= (as_easy ? 0 : tuning::kWorthTheTrouble)) return;
    }
    best_ = {strategy, std::move(model), std::move(to_switches), std::move(to_hosts), quality};
  }

  [[nodiscard]] std::optional<Routes> route_fully(const TurnModel& model) const {
    Balancer to_switches(graph_, demand_, trees_for_switches(graph_, graph_.vertices().to_vector()));
    if (!to_switches.pass(regrowers(model, Limits::kIgnored), control_)) return std::nullopt;
    Balancer to_hosts = start_hosts_from(to_switches.trees());
    for (std::size_t pass = 0; pass < tuning::kCandidatePasses; ++pass)
      to_hosts.pass(regrowers(model, pass > 0 ? Limits::kRespected : Limits::kIgnored), control_);
    return Routes{std::move(to_switches).take_trees(), std::move(to_hosts)};
  }

  /// The sample stands for the load of hosts that are not routed yet, and a switch is reached as its hosts are.
  [[nodiscard]] std::optional<Routes> route_thriftily(const TurnModel& model, const DestinationTrees& sample) const {
    Routes routes{trees_for_switches(graph_, graph_.vertices().to_vector()), start_hosts_from(sample)};
    if (!routes.to_hosts.pass(regrowers(model, Limits::kIgnored, Thrift::kOn), control_)) return std::nullopt;
    routes.to_hosts.pass(regrowers(model, Limits::kRestored), control_);
    const auto take_trees = [&](const DestinationTrees& trees) {
      for (std::size_t i = 0; i < trees.size(); ++i)
        routes.to_switches.copy_tree(trees.destination(i).home.index(), trees, i);
    };
    take_trees(routes.to_hosts.trees());
    std::vector<Vertex> left = graph_.vertices().to_vector();
    std::erase_if(left, [&](Vertex v) { return routes.to_switches.has(v.index()); });
    Balancer rest(graph_, demand_, trees_for_switches(graph_, left));
    if (!rest.pass(regrowers(model, Limits::kIgnored), control_)) return std::nullopt;
    take_trees(rest.trees());
    return routes;
  }

  /// Each host starts with the tree of `models` that leads to its switch.
  [[nodiscard]] Balancer start_hosts_from(const DestinationTrees& models) const {
    IdVector<Vertex, std::size_t> model_for(graph_.vertices().size());
    for (std::size_t i = 0; i < models.size(); ++i) model_for[models.destination(i).home] = i;
    DestinationTrees trees(graph_, demand_.destinations(0, 0));
    for (std::size_t i = 0; i < trees.size(); ++i) trees.copy_tree(i, models, model_for[trees.destination(i).home]);
    return {graph_, demand_, std::move(trees)};
  }

  const deadlock::Turns& turns_;
  const SwitchGraph& graph_;
  const Demand& demand_;
  const GeneralOptions& options_;
  const Control& control_;
  Thrift thrift_;
  std::optional<Candidate> best_;
};

std::optional<Candidate> run_portfolio(const deadlock::Turns& turns, const topology::Grid* grid, const Demand& demand,
                                       const GeneralOptions& options, Thrift thrift, const Control& control) {
  struct OutOfWork : std::exception {};
  // Checkpoints come between batches, when no thread is counting.
  const Control budgeted{control.stop, [&](std::string_view stage, std::size_t done, std::size_t total) {
                           control.checkpoint(stage, done, total);
                           if (options.stranded_work.is_used_up()) throw OutOfWork();
                         }};
  Portfolio portfolio(turns, demand, options, thrift, budgeted);
  try {
    for (const StrategyMaker& make : strategies_for(turns, grid, options.budget, thrift)) {
      if (portfolio.enter(std::make_shared<const Strategy>(make()))) break;
    }
  } catch (const OutOfWork&) {
    // What was judged before then stands.
  }
  return std::move(portfolio).winner();
}

std::vector<EndpointId> hosts_along(const SwitchGraph& graph, const deadlock::EscapeTree& tree) {
  std::vector<EndpointId> hosts;
  for (const Vertex v : tree.preorder()) std::ranges::copy(graph.hosts(v), std::back_inserter(hosts));
  return hosts;
}

GeneralRouting route_without_traffic(const SwitchGraph& graph, ForwardingTables& tables) {
  const deadlock::EscapeTree tree = central_tree(graph);
  DestinationTrees to_switches = trees_for_switches(graph, graph.vertices().to_vector());
  DestinationTree routes(graph);
  for (const Vertex home : graph.vertices()) {
    throw_if_stopped();
    routes.home = home;
    routes.next = tree.toward(home);
    routes.sort();
    to_switches.store(home.index(), routes);
  }
  write_routes_by_switch(
      graph, [&](Vertex v, Vertex home) { return to_switches.next(home.index(), v); }, tables);
  return {{hosts_along(graph, tree), tree, "no host routes run between switches, so there is nothing to balance"}};
}

}  // namespace

std::optional<GeneralRouting> route_general(const SwitchGraph& graph, const topology::Grid* grid, const Demand& demand,
                                            const GeneralOptions& options, const Control& control, Routing& routing) {
  if (graph.host_count() == 0 || graph.channels().empty()) return route_without_traffic(graph, routing.tables);
  const deadlock::Turns turns(graph);
  const Thrift thrift = thrift_for(graph, grid, options.effort);
  std::optional<Candidate> best = run_portfolio(turns, grid, demand, options, thrift, control);
  if (!best) return std::nullopt;

  const tuning::Passes& polish = tuning::preset(options.effort).polish;
  best->to_hosts.settle(regrowers(best->model, Limits::kRespected, thrift),
                        polish.count(graph.host_count(), graph.channels().size()), polish.settled, control);
  write_routes_by_switch(
      graph, [&](Vertex v, Vertex home) { return best->to_switches.next(home.index(), v); }, routing.tables);
  const RerouterFactory further = [&](const PassState& pass) {
    return regrowers(best->model, pass.passes_before > 0 ? Limits::kRespected : Limits::kIgnored, thrift)(pass);
  };
  write_host_routes(graph, demand, std::move(best->to_hosts).take_trees(), further, tuning::kFurtherLidPasses, control,
                    routing.tables);

  const Strategy& strategy = *best->strategy;
  if (strategy.plan.lanes() > 1) strategy.plan.write_sl2vl(turns, routing.sl2vl);
  const std::string method =
      strategy.description + (thrift == Thrift::kOn ? ", by fewer searches than --effort best would make" : "");
  return GeneralRouting{{hosts_along(graph, strategy.escape), strategy.escape, method}, strategy.plan};
}

}  // namespace ibweave::engines
