#include "engines/classic/lash.h"

#include <algorithm>
#include <deque>
#include <optional>

#include <fmt/core.h>

#include "deadlock/dependency_graph.h"
#include "engines/by_switch.h"
#include "engines/classic/orders.h"
#include "fabric/describe.h"
#include "fabric/switch_graph.h"
#include "support/random.h"
#include "support/text.h"
#include "tables/destination_tree.h"

namespace ibweave::engines {
namespace {

constexpr std::size_t kUsualLanes = 8;
/// More than any fabric has, so that a refusal can say how many it would take.
constexpr std::size_t kMostLanesTried = 32;

using TreesToSwitches = IdVector<Vertex, DestinationTree>;

/// Each switch in turn grows a breadth-first tree, which gives every switch in it the way to its descendants, unless an
/// earlier tree has.
TreesToSwitches lash_paths(const SwitchGraph& graph, std::span<const Vertex> order, const Control& control) {
  TreesToSwitches trees(order.size(), DestinationTree(graph));
  for (std::size_t i = 0; i < order.size(); ++i) {
    control.checkpoint("routing", i, order.size());
    trees[order[i]].home = order[i];
    IdVector<Vertex, Channel> from_parent(order.size());
    const auto descend = [&](Vertex v, auto reach) {
      for (const Channel c : graph.out(v)) {
        if (reach(graph.to(c))) from_parent[graph.to(c)] = c;
      }
    };
    for (const Vertex to : breadth_first(order.size(), order.subspan(i, 1), descend).order) {
      for (Channel c = from_parent[to]; c.valid(); c = from_parent[graph.from(c)]) {
        Channel& entry = trees[to].next[graph.from(c)];
        if (!entry.valid()) entry = c;
      }
    }
  }
  return trees;
}

struct Pair {
  Vertex a;
  Vertex b;
  std::uint8_t lane = 0;
};

class LaneAssignment {
 public:
  LaneAssignment(const SwitchGraph& graph, const TreesToSwitches& trees) : trees_(trees), turns_(graph) {}

  /// Gives each pair the lowest lane that takes it. False if that needs too many.
  bool fit(std::span<const Vertex> order, const Control& control) {
    for (std::size_t i = 0; i < order.size(); ++i) {
      control.checkpoint("assigning lanes", i, order.size());
      for (const Vertex other : order.subspan(i + 1)) {
        if (!trees_[other].has_route(order[i])) continue;
        list_dependencies(order[i], other);
        std::size_t lane = 0;
        while (lane < kMostLanesTried && !try_use(lane)) ++lane;
        if (lane == kMostLanesTried) return false;
        pairs_.push_back({order[i], other, static_cast<std::uint8_t>(lane)});
        counts_.resize(std::max(counts_.size(), lane + 1));
        ++counts_[lane];
      }
    }
    return true;
  }

  /// Moves pairs to emptier lanes until the counts differ by at most one, or no pair can move.
  void balance(const Control& control) {
    Random(1).shuffle(pairs_);
    for (bool moved = true; moved && !is_even();) {
      control.checkpoint("balancing lanes", 0, 1);
      for (deadlock::ChannelDependencyGraph& lane : lanes_) lane.forget_refusals();
      moved = false;
      for (Pair& pair : pairs_) moved = move_to_emptier_lane(pair) || moved;
    }
  }

  [[nodiscard]] const std::vector<Pair>& pairs() const { return pairs_; }
  /// The pairs in each lane.
  [[nodiscard]] const std::vector<std::size_t>& counts() const { return counts_; }

 private:
  [[nodiscard]] bool is_even() const { return std::ranges::max(counts_) <= std::ranges::min(counts_) + 1; }

  void list_dependencies(Vertex a, Vertex b) {
    const SwitchGraph& graph = turns_.graph();
    dependencies_.clear();
    for (const auto& [from, to] : {std::pair(a, b), std::pair(b, a)}) {
      const IdVector<Vertex, Channel>& next = trees_[to].next;
      for (Channel in = next[from]; graph.to(in) != to; in = next[graph.to(in)]) {
        dependencies_.push_back({in, next[graph.to(in)]});
      }
    }
  }

  bool try_use(std::size_t lane) {
    if (lane == lanes_.size()) lanes_.emplace_back(turns_, 1);
    return lanes_[lane].try_use(dependencies_);
  }

  bool move_to_emptier_lane(Pair& pair) {
    emptier_.clear();
    for (std::size_t lane = 0; lane < counts_.size(); ++lane) {
      if (counts_[lane] + 1 < counts_[pair.lane]) emptier_.emplace_back(counts_[lane], lane);
    }
    if (emptier_.empty()) return false;
    std::ranges::sort(emptier_);
    list_dependencies(pair.a, pair.b);
    for (const auto& [count, lane] : emptier_) {
      if (!try_use(lane)) continue;
      lanes_[pair.lane].release(dependencies_);
      --counts_[pair.lane];
      ++counts_[lane];
      pair.lane = static_cast<std::uint8_t>(lane);
      return true;
    }
    return false;
  }

  const TreesToSwitches& trees_;
  deadlock::Turns turns_;
  std::deque<deadlock::ChannelDependencyGraph> lanes_;  // a packet never changes its lane, so each has its own graph
  std::vector<Pair> pairs_;
  std::vector<std::size_t> counts_ = {0};
  std::vector<deadlock::ChannelDependency> dependencies_;  // of the present pair
  std::vector<std::pair<std::size_t, std::size_t>> emptier_;
};

/// Within a switch the SL is `start`.
PathSls path_sls_of(const Fabric& fabric, const std::vector<Pair>& pairs, std::size_t start) {
  PathSls sls = sls_by_switch(fabric);
  const auto set = [&](std::size_t from, std::size_t to, std::size_t lane) {
    sls.set(static_cast<PathSls::Class>(from), static_cast<PathSls::Class>(to), Sl(start + lane));
  };
  for (const SwitchId id : fabric.switches()) set(id.index(), id.index(), 0);
  for (const Pair& pair : pairs) {
    set(pair.a.index(), pair.b.index(), pair.lane);
    set(pair.b.index(), pair.a.index(), pair.lane);
  }
  return sls;
}

/// path-sl.dump has one SL per node and destination, so all ports of a node must agree with their own switches.
std::optional<Refusal> check_multi_port_nodes(const Fabric& fabric, const PathSls& sls) {
  for (const EndpointId id : fabric.endpoints()) {
    const Endpoint& endpoint = fabric.endpoint(id);
    if (!endpoint.home.valid()) continue;
    const NodeId home = Fabric::node_of(endpoint.home);
    if (sls.source_class(home) == sls.source_class(endpoint.node)) continue;
    for (const SwitchId other : fabric.switches()) {
      const Lid lid = fabric.endpoint(Fabric::endpoint_of(other)).lid;
      if (sls.sl(home, lid) == sls.sl(endpoint.node, lid)) continue;
      return Refusal{
          fmt::format("the ports of {} need different SLs towards {} ({} and {}), which path-sl.dump cannot hold",
                      name_of(fabric, endpoint.node), name_of(fabric, other), sls.sl(home, lid).index(),
                      sls.sl(endpoint.node, lid).index())};
    }
  }
  return {};
}

struct LaneCap {
  std::size_t lanes;
  std::string reason;
};

LaneCap lane_budget(const Fabric& fabric, const ClassicOptions& options) {
  std::optional<LaneCap> budget;
  if (options.lanes) budget = {*options.lanes, fmt::format("the limit is {}", *options.lanes)};
  for (const PortId id : fabric.switch_ports()) {
    const std::size_t lanes = fabric.port(id).link.data_lanes;
    if (lanes == 0 || (budget && budget->lanes <= lanes)) continue;
    budget = {lanes, fmt::format("{} has {}", name_of(fabric, id), lanes)};
  }
  if (!budget) budget = {kUsualLanes, fmt::format("without --lanes it assumes {}", kUsualLanes)};
  if (budget->lanes <= options.operational_lanes) return *budget;
  return {options.operational_lanes, fmt::format("max_op_vls allows {}", options.operational_lanes)};
}

std::string describe_lanes(const std::vector<std::size_t>& counts, std::size_t start) {
  std::vector<std::string> numbers;
  std::ranges::transform(counts, std::back_inserter(numbers), with_commas);
  return fmt::format("Shortest paths in {}. Switch pairs per lane, from lane {}: {}.", counted(counts.size(), "lane"),
                     start, join(numbers, "; "));
}

}  // namespace

EngineResult route_lash(const Fabric& fabric, const ClassicOptions& options, const Control& control) {
  const SwitchGraph graph(fabric);
  std::vector<Vertex> order;
  for (const SwitchId id : switches_in_opensm_order(fabric)) order.push_back(graph.vertex_of(id));
  const TreesToSwitches trees = lash_paths(graph, order, control);

  LaneAssignment lanes(graph, trees);
  const bool fits = lanes.fit(order, control);
  const std::size_t start = options.lash_start_lane;
  const LaneCap budget = lane_budget(fabric, options);
  if (!fits || start + lanes.counts().size() > budget.lanes) {
    return Refusal{
        fmt::format("it needs {}{}{}, but {}", fits ? "" : "more than ", counted(start + lanes.counts().size(), "lane"),
                    start > 0 ? fmt::format(" with the {} below --lash_start_vl", start) : "", budget.reason)};
  }
  lanes.balance(control);

  Routing routing{.tables = ForwardingTables(fabric, Uninitialised{}), .host_order = host_order(fabric)};
  write_routes_by_switch(
      graph, [&](Vertex v, Vertex home) { return trees[home].next[v]; }, routing.tables);
  if (start + lanes.counts().size() > 1) routing.path_sls = path_sls_of(fabric, lanes.pairs(), start);
  if (const std::optional<Refusal> refusal = check_multi_port_nodes(fabric, routing.path_sls)) return *refusal;
  return Solution{std::move(routing), {{describe_lanes(lanes.counts(), start)}}};
}

}  // namespace ibweave::engines
