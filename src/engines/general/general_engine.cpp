#include "engines/general/general_engine.h"

#include <algorithm>
#include <memory>

#include "engines/by_switch.h"
#include "engines/general/negotiator.h"
#include "engines/tuning.h"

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

/// Tree i is to lead to vertex i.
DestinationTrees trees_for_switches(const SwitchGraph& graph) {
  std::vector<Destination> switches;
  for (const Vertex v : graph.vertices()) {
    switches.push_back({graph.fabric().endpoint(Fabric::endpoint_of(graph.switch_of(v))).lid, v});
  }
  return {graph, std::move(switches)};
}

class Portfolio {
 public:
  Portfolio(const deadlock::Turns& turns, const Demand& demand, const GeneralOptions& options, const Control& control)
      : turns_(turns), graph_(turns.graph()), demand_(demand), options_(options), control_(control) {}

  /// True if the strategy gave up so little that no other is worth trying.
  bool enter(const std::shared_ptr<const Strategy>& strategy) {
    Negotiator negotiator(turns_, *strategy, demand_, options_.stranded_work, control_);
    const double conflict = negotiator.conflict();
    // Dimension order is hard to find again once it has been bent, so it is judged as it stands too.
    if (conflict < tuning::kNoConflict || strategy->start) judge(strategy, negotiator.model());
    if (strategy->negotiable && (conflict >= tuning::kNoConflict || !strategy->starts_ideal)) {
      negotiator.negotiate(
          tuning::preset(options_.effort).negotiation.count(graph_.vertices().size(), graph_.channels().size()));
      judge(strategy, negotiator.model());
    }
    return strategy->starts_ideal && conflict < (strategy->start ? tuning::kNoConflict : tuning::kSlightConflict);
  }

  std::optional<Candidate> winner() && { return std::move(best_); }

 private:
  void judge(const std::shared_ptr<const Strategy>& strategy, TurnModel model) {
    std::optional to_switches = route_switches(model);
    if (!to_switches) return;  // only with path SLs, on a grid that has lost too much
    Balancer to_hosts = route_hosts(model, *to_switches);
    const Quality quality = measure(graph_, to_hosts);
    if (const std::optional rival = best_ ? best_->quality : options_.to_beat) {
      const bool as_easy = best_ && best_->strategy->plan.lanes() == strategy->plan.lanes() &&
                           best_->strategy->plan.uses_sls() == strategy->plan.uses_sls();
      if (advantage(quality, *rival) <= (as_easy ? 0 : tuning::kWorthTheTrouble)) return;
    }
    best_ = {strategy, std::move(model), std::move(*to_switches), std::move(to_hosts), quality};
  }

  [[nodiscard]] std::optional<DestinationTrees> route_switches(const TurnModel& model) const {
    Balancer balancer(graph_, demand_, trees_for_switches(graph_));
    if (!balancer.pass(turn_searches(model), {}, control_)) return std::nullopt;
    return std::move(balancer).take_trees();
  }

  [[nodiscard]] Balancer route_hosts(const TurnModel& model, const DestinationTrees& to_switches) const {
    DestinationTrees trees(graph_, demand_.destinations(0, 0));
    for (std::size_t i = 0; i < trees.size(); ++i) trees.copy_tree(i, to_switches, trees.destination(i).home.index());
    Balancer balancer(graph_, demand_, std::move(trees));
    for (std::size_t pass = 0; pass < tuning::kCandidatePasses; ++pass)
      balancer.pass(turn_searches(model), {.respect_limits = pass > 0}, control_);
    return balancer;
  }

  const deadlock::Turns& turns_;
  const SwitchGraph& graph_;
  const Demand& demand_;
  const GeneralOptions& options_;
  const Control& control_;
  std::optional<Candidate> best_;
};

std::optional<Candidate> run_portfolio(const deadlock::Turns& turns, const topology::Grid* grid, const Demand& demand,
                                       const GeneralOptions& options, const Control& control) {
  struct OutOfWork : std::exception {};
  // Checkpoints come between batches, when no thread is counting.
  const Control budgeted{control.stop, [&](std::string_view stage, std::size_t done, std::size_t total) {
                           control.checkpoint(stage, done, total);
                           if (options.stranded_work.is_used_up()) throw OutOfWork();
                         }};
  Portfolio portfolio(turns, demand, options, budgeted);
  try {
    for (const StrategyMaker& make : strategies_for(turns, grid, options.budget)) {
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
  DestinationTrees to_switches = trees_for_switches(graph);
  DestinationTree routes(graph);
  for (const Vertex home : graph.vertices()) {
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
  std::optional<Candidate> best = run_portfolio(turns, grid, demand, options, control);
  if (!best) return std::nullopt;

  const SearchFactory make_search = turn_searches(best->model);
  best->to_hosts.settle(make_search, tuning::preset(options.effort).polish, control);
  write_routes_by_switch(
      graph, [&](Vertex v, Vertex home) { return best->to_switches.next(home.index(), v); }, routing.tables);
  write_host_routes(graph, demand, std::move(best->to_hosts).take_trees(), make_search, tuning::kFurtherLidPasses,
                    control, routing.tables);

  const Strategy& strategy = *best->strategy;
  if (strategy.plan.lanes() > 1) strategy.plan.write_sl2vl(turns, routing.sl2vl);
  return GeneralRouting{{hosts_along(graph, strategy.escape), strategy.escape, strategy.description}, strategy.plan};
}

}  // namespace ibweave::engines
