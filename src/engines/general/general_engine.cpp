#include "engines/general/general_engine.h"

#include <algorithm>
#include <memory>

#include "engines/general/negotiator.h"

namespace ibweave::engines {
namespace {

/// A strategy that is harder to deploy must gain this much.
constexpr double kWorthTheTrouble = 0.004;
/// With less conflict than this between the first routes and their order, there is nothing to negotiate.
constexpr double kNoConflict = 0.001;
/// With less than this, more lanes gain nothing.
constexpr double kSlightConflict = 0.02;
constexpr double kSettled = 0.01;

/// Complete and legal routes.
struct Candidate {
  std::shared_ptr<const Strategy> strategy;
  TurnTerms terms;
  RouteTrees to_switches;
  Balancer to_hosts;
  Quality quality;
};

GrowerFactory growers(const TurnTerms& terms) {
  return [&terms] { return std::make_unique<TurnGrower>(terms); };
}

/// So many passes over `trees` trees as normal effort can afford, within bounds.
std::size_t affordable(const SwitchGraph& graph, std::size_t trees, std::size_t least, std::size_t most) {
  constexpr std::size_t kBudget = 24'000'000;  // in trees x channels
  return std::clamp(kBudget / (trees * graph.channels().size() + 1), least, most);
}

/// Tree i is to lead to vertex i.
RouteTrees trees_for_switches(const SwitchGraph& graph) {
  std::vector<Destination> switches;
  for (const Vertex v : graph.vertices()) {
    switches.push_back({graph.fabric().endpoint(Fabric::endpoint_of(graph.switch_of(v))).lid, v});
  }
  return {graph, std::move(switches)};
}

class Contest {
 public:
  Contest(const deadlock::Turns& turns, const Demand& demand, const GeneralOptions& options, const Control& control)
      : turns_(turns), graph_(turns.graph()), demand_(demand), options_(options), control_(control) {}

  /// True if the strategy gave up so little that no other is worth trying.
  bool enter(const std::shared_ptr<const Strategy>& strategy) {
    Negotiator negotiator(turns_, *strategy, demand_, options_.repair_work, control_);
    const double conflict = negotiator.conflict();
    // Dimension order is hard to find again once it has been bent, so it is judged as it stands too.
    if (conflict < kNoConflict || strategy->start) judge(strategy, negotiator.terms());
    if (strategy->negotiable && (conflict >= kNoConflict || !strategy->starts_ideal)) {
      negotiator.negotiate(scale_passes(options_.effort, affordable(graph_, graph_.vertices().size(), 8, 24)));
      judge(strategy, negotiator.terms());
    }
    return strategy->starts_ideal && conflict < (strategy->start ? kNoConflict : kSlightConflict);
  }

  std::optional<Candidate> winner() && { return std::move(best_); }

 private:
  void judge(const std::shared_ptr<const Strategy>& strategy, TurnTerms terms) {
    std::optional to_switches = route_switches(terms);
    if (!to_switches) return;  // only with path SLs, on a grid that has lost too much
    Balancer to_hosts = route_hosts(terms, *to_switches);
    const Quality quality = measure(graph_, to_hosts);
    if (const std::optional rival = best_ ? best_->quality : options_.to_beat) {
      const bool as_easy = best_ && best_->strategy->plan.lanes() == strategy->plan.lanes() &&
                           best_->strategy->plan.uses_sls() == strategy->plan.uses_sls();
      if (advantage(quality, *rival) <= (as_easy ? 0 : kWorthTheTrouble)) return;
    }
    best_ = {strategy, std::move(terms), std::move(*to_switches), std::move(to_hosts), quality};
  }

  [[nodiscard]] std::optional<RouteTrees> route_switches(const TurnTerms& terms) const {
    Balancer balancer(graph_, demand_, trees_for_switches(graph_));
    if (!balancer.pass(growers(terms), {}, control_)) return std::nullopt;
    return std::move(balancer).take_trees();
  }

  [[nodiscard]] Balancer route_hosts(const TurnTerms& terms, const RouteTrees& to_switches) const {
    RouteTrees trees(graph_, demand_.destinations(0, 0));
    for (std::size_t i = 0; i < trees.size(); ++i) trees.copy_tree(i, to_switches, trees.destination(i).home.index());
    Balancer balancer(graph_, demand_, std::move(trees));
    for (int pass = 0; pass < 2; ++pass) balancer.pass(growers(terms), {.respect_limits = pass > 0}, control_);
    return balancer;
  }

  const deadlock::Turns& turns_;
  const SwitchGraph& graph_;
  const Demand& demand_;
  const GeneralOptions& options_;
  const Control& control_;
  std::optional<Candidate> best_;
};

std::optional<Candidate> hold_contest(const deadlock::Turns& turns, const topology::Grid* grid, const Demand& demand,
                                      const GeneralOptions& options, const Control& control) {
  struct OutOfWork : std::exception {};
  // Checkpoints come between batches, when no thread is counting.
  const Control budgeted{control.stop, [&](std::string_view stage, std::size_t done, std::size_t total) {
                           control.checkpoint(stage, done, total);
                           if (options.repair_work.is_used_up()) throw OutOfWork();
                         }};
  Contest contest(turns, demand, options, budgeted);
  try {
    for (const StrategyMaker& make : strategies_for(turns, grid, options.budget)) {
      if (contest.enter(std::make_shared<const Strategy>(make()))) break;
    }
  } catch (const OutOfWork&) {
    // What was judged before then stands.
  }
  return std::move(contest).winner();
}

/// Sends all LIDs of each switch's endpoints along the tree to that switch.
void write_switch_routes(const SwitchGraph& graph, const RouteTrees& to_switches, ForwardingTables& tables) {
  const Fabric& fabric = graph.fabric();
  parallel_blocks(graph.vertices().size(), 64, [&](std::size_t first, std::size_t last) {
    for (const Vertex v : IdRange<Vertex>(first, last)) {
      const std::span<PortNumber> row = tables.row(graph.switch_of(v));
      std::ranges::fill(row, PortNumber());
      for (const Vertex home : graph.vertices()) {
        const PortNumber port = home == v ? PortNumber() : graph.port_number(to_switches.next(home.index(), v));
        for (const EndpointId id : graph.endpoints(home)) {
          const Endpoint& endpoint = fabric.endpoint(id);
          for (const Lid lid : endpoint.lids()) row[lid.index()] = home == v ? endpoint.home_port : port;
        }
      }
    }
  });
}

std::vector<EndpointId> hosts_along(const SwitchGraph& graph, const deadlock::EscapeTree& tree) {
  std::vector<EndpointId> hosts;
  for (const Vertex v : tree.preorder()) std::ranges::copy(graph.hosts(v), std::back_inserter(hosts));
  return hosts;
}

GeneralRouting route_without_traffic(const SwitchGraph& graph, ForwardingTables& tables) {
  const deadlock::EscapeTree tree = central_tree(graph);
  RouteTrees to_switches = trees_for_switches(graph);
  RouteTree routes(graph);
  for (const Vertex home : graph.vertices()) {
    routes.next = tree.toward(home);
    to_switches.store(home.index(), routes);
  }
  write_switch_routes(graph, to_switches, tables);
  return {{hosts_along(graph, tree), tree, "no host routes run between switches, so there is nothing to balance"}};
}

}  // namespace

std::optional<GeneralRouting> route_general(const SwitchGraph& graph, const topology::Grid* grid, const Demand& demand,
                                            const GeneralOptions& options, const Control& control, Routing& routing) {
  if (graph.host_count() == 0 || graph.channels().empty()) return route_without_traffic(graph, routing.tables);
  const deadlock::Turns turns(graph);
  std::optional<Candidate> best = hold_contest(turns, grid, demand, options, control);
  if (!best) return std::nullopt;

  const GrowerFactory make_grower = growers(best->terms);
  const std::size_t passes = scale_passes(options.effort, affordable(graph, graph.host_count(), 0, 6));
  for (std::size_t pass = 0; pass < passes && best->to_hosts.movement() > kSettled; ++pass) {
    best->to_hosts.pass(make_grower, {.respect_limits = true}, control);
  }
  write_switch_routes(graph, best->to_switches, routing.tables);
  write_host_routes(graph, demand, std::move(best->to_hosts).take_trees(), make_grower, 3, control, routing.tables);

  const Strategy& strategy = *best->strategy;
  if (strategy.plan.lanes() > 1) strategy.plan.write_sl2vl(turns, routing.sl2vl);
  return GeneralRouting{{hosts_along(graph, strategy.reserved), strategy.reserved, strategy.description},
                        strategy.plan};
}

}  // namespace ibweave::engines
