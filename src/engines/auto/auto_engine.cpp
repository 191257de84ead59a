#include "engines/auto/auto_engine.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "engines/auto/avoidance.h"
#include "engines/auto/rivals.h"
#include "engines/by_switch.h"
#include "engines/general/general_engine.h"
#include "engines/tree/tree_engine.h"
#include "engines/tree_record.h"
#include "engines/tuning.h"
#include "fabric/describe.h"
#include "support/parallel.h"
#include "support/text.h"
#include "tables/traffic_score.h"
#include "topology/shape.h"

namespace ibweave::engines {
namespace {

/// Compute hosts first. Demand makes a last class of the hosts that are in neither.
std::vector<std::vector<EndpointId>> host_classes(const Fabric& fabric, const AutoOptions& options) {
  std::vector<EndpointId> compute = options.compute_hosts;
  if (compute.empty() && !options.io_hosts.empty()) compute.assign(fabric.hosts().begin(), fabric.hosts().end());
  IdVector<EndpointId, bool> is_io(fabric.endpoints().size());
  for (const EndpointId host : options.io_hosts) is_io[host] = true;
  std::erase_if(compute, [&](EndpointId host) { return is_io[host]; });
  return {std::move(compute), options.io_hosts};
}

/// The switch that each node is, or is cabled to. None if there are several, since a node has one SL for all its ports.
IdVector<NodeId, SwitchId> single_homes(const Fabric& fabric) {
  IdVector<NodeId, SwitchId> home(fabric.nodes().size());
  for (const EndpointId id : fabric.endpoints()) home[fabric.endpoint(id).node] = fabric.endpoint(id).home;
  for (const EndpointId id : fabric.endpoints()) {
    if (home[fabric.endpoint(id).node] != fabric.endpoint(id).home) home[fabric.endpoint(id).node] = SwitchId();
  }
  return home;
}

class AutoEngine {
 public:
  AutoEngine(const Fabric& fabric, const AutoOptions& options, const Control& control)
      : fabric_(fabric),
        options_(options),
        control_(control),
        classes_(host_classes(fabric, options)),
        solution_{{ForwardingTables(fabric, Uninitialised{})}, notes_on_unavoidable(fabric, options.avoid)} {}

  Solution run() && {
    constexpr std::size_t kIslandsDescribed = 4;
    const std::vector<std::vector<SwitchId>>& islands = fabric_.islands().switches;
    Notes methods;
    for (const std::vector<SwitchId>& island : islands) {
      const std::string method = route_island(graph_avoiding(fabric_, island, options_.avoid, solution_.notes));
      if (islands.size() == 1) {
        methods.push_back({fmt::format("Found {}.", method)});
      } else if (methods.size() < kIslandsDescribed) {
        methods.push_back({fmt::format("The island of {} is {}.", name_of(fabric_, island.front()), method)});
      }
    }
    if (islands.size() > kIslandsDescribed) {
      methods.push_back(
          {fmt::format("Also routed {}.", counted(islands.size() - kIslandsDescribed, "smaller island"))});
    }
    if (islands.empty()) methods.push_back({"There is no switch, so no table is needed."});
    solution_.notes.insert(solution_.notes.begin(), methods.begin(), methods.end());
    std::ranges::copy_if(fabric_.hosts(), std::back_inserter(solution_.routing.host_order),
                         [&](EndpointId host) { return !fabric_.endpoint(host).home.valid(); });
    if (contested_) meet_rivals(*contested_);
    return std::move(solution_);
  }

 private:
  /// Rivals route the whole fabric, and know nothing of what steers auto.
  [[nodiscard]] bool has_rivals(const SwitchGraph& graph, const Demand& demand) const {
    const auto has_cables = [](const std::vector<SwitchId>& island) { return island.size() > 1; };
    const std::size_t work = std::max(graph.host_count(), graph.vertices().size()) * graph.channels().size();
    return graph.host_count() > 0 && work > 0 && work <= tuning::preset(options_.effort).rivals &&
           demand.is_uniform() && options_.ranks.empty() && options_.avoid.nodes.empty() &&
           options_.avoid.cables.empty() && fabric_.max_lmc() == 0 &&
           std::ranges::count_if(fabric_.islands().switches, has_cables) == 1;
  }

  void meet_rivals(const SwitchGraph& graph) {
    std::optional<Rival> rival = find_better_rival(graph, routing(), options_, control_);
    if (!rival) return;
    routing() = std::move(rival->routing);
    solution_.notes.push_back(
        {fmt::format("The routes of {} measured better than those, and were taken.", rival->name)});
  }

  /// Returns what the island is and how it was routed.
  std::string route_island(const SwitchGraph& graph) {
    const Demand demand(graph, classes_, options_.jobs, options_.traffic);
    topology::Shape shape;
    parallel_for(by_name_.empty() ? 2 : 1, [&](std::size_t task) {
      if (task == 0) shape = shape_of(graph);
      if (task == 1) by_name_ = hosts_by_name(fabric_);
    });
    std::optional<TreeRouting> tree;
    if (shape.levels) tree = try_tree(graph, *shape.levels, demand);
    std::optional<GeneralRouting> general;
    if (!tree) {
      WorkBudget without_limit;
      general = try_general(graph, shape, demand, std::nullopt, without_limit);
    } else if (tree->to_beat) {
      general = try_to_beat(graph, shape, demand, *tree);
    }
    if ((general || !tree.value().is_ideal) && has_rivals(graph, demand)) contested_ = graph;
    if (general && !options_.ranks.empty())
      solution_.notes.push_back({"Only a fat tree's routes are tuned for the order of ranks, so these are not."});
    if (general && general->plan.uses_sls()) write_path_sls(graph, general->plan);
    const IslandRouting& chosen = general ? static_cast<const IslandRouting&>(*general) : tree.value();
    if (!general || !general->plan.uses_sls()) record_tree(graph, chosen.escape_tree, routing().tables);
    std::ranges::copy(chosen.host_order, std::back_inserter(routing().host_order));
    std::ranges::copy(chosen.escape_tree.cables(), std::back_inserter(routing().escape_tree));
    return fmt::format("{}: {}", topology::describe(graph, shape), chosen.method);
  }

  topology::Shape shape_of(const SwitchGraph& graph) {
    std::vector<Vertex> roots;
    for (const SwitchId id : options_.roots) {
      if (const Vertex v = graph.vertex_of(id); v.valid()) roots.push_back(v);
    }
    if (roots.empty()) return topology::find_shape(graph);
    if (std::optional levels = topology::levels_below(graph, roots)) return {.levels = std::move(levels)};
    solution_.notes.push_back({"The given roots are not the top of a tree, so they were not used."});
    return topology::find_shape(graph);
  }

  std::optional<TreeRouting> try_tree(const SwitchGraph& graph, const topology::Levels& levels, const Demand& demand) {
    const auto those_among = [&](const std::vector<EndpointId>& order,
                                 std::span<const std::vector<EndpointId>> classes) {
      IdVector<EndpointId, bool> is_member(fabric_.endpoints().size());
      for (const std::vector<EndpointId>& members : classes) {
        for (const EndpointId host : members) is_member[host] = true;
      }
      std::vector<EndpointId> found;
      std::ranges::copy_if(order, std::back_inserter(found), [&](EndpointId host) { return bool{is_member[host]}; });
      return found;
    };
    const std::span classes = demand.classes();
    const std::vector<EndpointId> ranks =
        options_.ranks.empty() ? those_among(by_name_, classes.first(std::min<std::size_t>(1, classes.size())))
                               : those_among(options_.ranks, classes);
    // Some of the hosts, numbered first on each leaf, would all take the same few ways.
    const std::vector<EndpointId> hosts = ranks.size() == graph.host_count() ? ranks : those_among(by_name_, classes);
    return route_tree(graph, levels, demand, {options_.effort, hosts, ranks}, control_, routing().tables);
  }

  std::optional<GeneralRouting> try_general(const SwitchGraph& graph, const topology::Shape& shape,
                                            const Demand& demand, std::optional<Quality> to_beat,
                                            WorkBudget& stranded_work) {
    const GeneralOptions options{lane_budget(graph), options_.effort, to_beat, stranded_work};
    const std::optional grid =
        shape.levels ? topology::find_grid(graph) : shape.grid;  // hosts on some switches mimic a tree
    return route_general(graph, grid ? &*grid : nullptr, demand, options, control_, routing());
  }

  /// A second attempt at a tree with detours or a hot spot.
  std::optional<GeneralRouting> try_to_beat(const SwitchGraph& graph, const topology::Shape& shape,
                                            const Demand& demand, const TreeRouting& tree) {
    const tuning::Preset& preset = tuning::preset(options_.effort);
    const std::size_t per_pass = (graph.host_count() + graph.vertices().size()) * graph.channels().size();
    if (per_pass > (tree.has_hot_spot ? preset.second_attempt_at_hot_spot : preset.second_attempt_at_detours)) {
      return std::nullopt;
    }
    WorkBudget stranded_work(preset.stranded_passes * std::max(per_pass, tuning::kLeastPassWork));
    std::optional general = try_general(graph, shape, demand, tree.to_beat, stranded_work);
    if (!general && stranded_work.is_used_up()) {
      solution_.notes.push_back({"A search for better routes of another shape ran out of work."});
    }
    return general;
  }

  LaneBudget lane_budget(const SwitchGraph& graph) {
    LaneBudget budget{options_.lanes};
    if (budget.lanes == 1) return budget;
    budget.path_sls = options_.path_sls;
    PortId narrowest;
    for (const Channel c : graph.channels()) {
      const std::size_t lanes = fabric_.port(graph.port(c)).link.data_lanes;
      if (lanes == 0 || lanes >= budget.lanes) continue;
      budget.lanes = lanes;
      narrowest = graph.port(c);
    }
    if (narrowest.valid()) {
      solution_.notes.push_back({fmt::format("The budget is {}, since {} has no more.", counted(budget.lanes, "lane"),
                                             name_of_link(fabric_, narrowest))});
    }
    const IdVector<NodeId, SwitchId> home = single_homes(fabric_);
    for (const Vertex v : graph.vertices()) {
      for (const EndpointId id : graph.endpoints(v)) budget.path_sls &= home[fabric_.endpoint(id).node].valid();
    }
    return budget;
  }

  void write_path_sls(const SwitchGraph& graph, const deadlock::LanePlan& plan) {
    PathSls& sls = routing().path_sls;
    if (sls.all_zero()) sls = sls_by_switch(fabric_);
    const auto class_of = [&](Vertex v) { return sl_class_of(graph.switch_of(v)); };
    for (const Vertex home : graph.vertices()) {
      for (const Vertex v : graph.vertices()) sls.set(class_of(v), class_of(home), Sl(plan.first_state(v, home)));
    }
  }

  Routing& routing() { return solution_.routing; }

  const Fabric& fabric_;
  const AutoOptions& options_;
  const Control& control_;
  std::vector<std::vector<EndpointId>> classes_;
  std::vector<EndpointId> by_name_;
  std::optional<SwitchGraph> contested_;
  Solution solution_;
};

}  // namespace

Solution route_auto(const Fabric& fabric, const AutoOptions& options, const Control& control) {
  if (options.traffic.empty()) return AutoEngine(fabric, options, control).run();
  // Tuning for some traffic costs all other traffic something, so it must gain.
  AutoOptions without_traffic = options;
  without_traffic.traffic.clear();
  Solution plain = AutoEngine(fabric, without_traffic, control).run();
  const auto bandwidth = [&](const Solution& one) {
    return score_traffic(NextHops(fabric, one.routing.tables), options.traffic).bandwidth;
  };
  if (const double to_beat = (1 + tuning::kWorthTuning) * bandwidth(plain); to_beat < 1) {
    Solution tuned = AutoEngine(fabric, options, control).run();
    if (bandwidth(tuned) >= to_beat) {
      const Lag cost = lag_behind(fabric, tuned.routing.tables, plain.routing.tables, options);
      tuned.notes.push_back({fmt::format("The given traffic gains {:.0f}%. Other traffic has {}.",
                                         100 * (bandwidth(tuned) / bandwidth(plain) - 1),
                                         cost.matters() ? describe(cost) : "lost nothing")});
      return tuned;
    }
  }
  plain.notes.push_back({"No routes were found from which the given traffic would gain 2%, so the usual ones stay."});
  return plain;
}

}  // namespace ibweave::engines
