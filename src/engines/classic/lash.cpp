#include "engines/classic/lash.h"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "deadlock/layering.h"
#include "engines/classic/orders.h"
#include "fabric/describe.h"
#include "fabric/switch_graph.h"
#include "support/parallel.h"
#include "support/random.h"
#include "support/text.h"

namespace ibweave::engines {
namespace {

constexpr std::size_t kUsualLanes = 8;

/// The channel by which each switch sends to each other one.
class Paths {
 public:
  /// Each switch in turn grows a breadth-first tree, which gives every switch in it the way to its descendants, unless
  /// an earlier tree has.
  Paths(const SwitchGraph& graph, std::span<const Vertex> order, const Control& control)
      : graph_(graph), next_(order.size(), order.size(), Channel()) {
    for (std::size_t i = 0; i < order.size(); ++i) {
      control.checkpoint("routing", i, order.size());
      add_tree(order[i]);
    }
  }

  [[nodiscard]] Channel next(Vertex from, Vertex to) const { return next_.row(to.index())[from.index()]; }

  /// Replaces the content of `turns` by those of the paths both ways.
  void list_turns(Vertex a, Vertex b, std::vector<deadlock::Layering::Turn>& turns) const {
    turns.clear();
    for (const auto& [from, to] : {std::pair(a, b), std::pair(b, a)}) {
      for (Channel in = next(from, to); graph_.to(in) != to; in = turns.back().out) {
        turns.push_back({in, next(graph_.to(in), to)});
      }
    }
  }

 private:
  void add_tree(Vertex root) {
    IdVector<Vertex, Channel> from_parent(graph_.vertices().size());
    std::vector<Vertex> queue = {root};
    for (std::size_t head = 0; head < queue.size(); ++head) {
      for (const Channel c : graph_.out(queue[head])) {
        if (graph_.to(c) == root || from_parent[graph_.to(c)].valid()) continue;
        from_parent[graph_.to(c)] = c;
        queue.push_back(graph_.to(c));
      }
    }
    for (const Vertex to : queue) {
      for (Channel c = from_parent[to]; c.valid(); c = from_parent[graph_.from(c)]) {
        Channel& entry = next_.row(to.index())[graph_.from(c).index()];
        if (!entry.valid()) entry = c;
      }
    }
  }

  const SwitchGraph& graph_;
  Matrix<Channel> next_;  // by destination
};

struct Pair {
  Vertex a;
  Vertex b;
  std::uint8_t lane = 0;
};

class LaneAssignment {
 public:
  LaneAssignment(const SwitchGraph& graph, const Paths& paths) : paths_(paths), layering_(graph) {}

  /// Gives each pair the lowest lane that takes it. False if that needs more lanes than a Layering has.
  bool fit(std::span<const Vertex> order, const Control& control) {
    for (std::size_t i = 0; i < order.size(); ++i) {
      control.checkpoint("assigning lanes", i, order.size());
      for (const Vertex other : order.subspan(i + 1)) {
        if (!paths_.next(order[i], other).valid()) continue;
        paths_.list_turns(order[i], other, turns_);
        const std::size_t lane = layering_.add_to_lowest(turns_);
        if (lane == deadlock::Layering::kMaxLanes) return false;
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
      layering_.forget_refusals();
      moved = false;
      for (Pair& pair : pairs_) moved = move_to_emptier_lane(pair) || moved;
    }
  }

  [[nodiscard]] const std::vector<Pair>& pairs() const { return pairs_; }
  /// The pairs in each lane.
  [[nodiscard]] const std::vector<std::size_t>& counts() const { return counts_; }

 private:
  [[nodiscard]] bool is_even() const { return std::ranges::max(counts_) <= std::ranges::min(counts_) + 1; }

  bool move_to_emptier_lane(Pair& pair) {
    emptier_.clear();
    for (std::size_t lane = 0; lane < counts_.size(); ++lane) {
      if (counts_[lane] + 1 < counts_[pair.lane]) emptier_.emplace_back(counts_[lane], lane);
    }
    if (emptier_.empty()) return false;
    std::ranges::sort(emptier_);
    paths_.list_turns(pair.a, pair.b, turns_);
    for (const auto& [count, lane] : emptier_) {
      if (!layering_.try_add(turns_, lane)) continue;
      layering_.remove(turns_, pair.lane);
      --counts_[pair.lane];
      ++counts_[lane];
      pair.lane = static_cast<std::uint8_t>(lane);
      return true;
    }
    return false;
  }

  const Paths& paths_;
  deadlock::Layering layering_;
  std::vector<Pair> pairs_;
  std::vector<std::size_t> counts_ = {0};
  std::vector<deadlock::Layering::Turn> turns_;
  std::vector<std::pair<std::size_t, std::size_t>> emptier_;
};

ForwardingTables tables_of(const SwitchGraph& graph, const Paths& paths) {
  const Fabric& fabric = graph.fabric();
  ForwardingTables tables(fabric);
  parallel_for(graph.vertices().size(), [&](std::size_t index) {
    const Vertex from(index);
    for (const Vertex to : graph.vertices()) {
      const Channel next = paths.next(from, to);
      if (to != from && !next.valid()) continue;
      for (const EndpointId id : graph.endpoints(to)) {
        const Endpoint& endpoint = fabric.endpoint(id);
        const PortNumber port = to == from ? endpoint.home_port : graph.port_number(next);
        for (const Lid lid : endpoint.lids()) tables.set(graph.switch_of(from), lid, port);
      }
    }
  });
  return tables;
}

/// Each switch is a class, with all that it is home to. Within a switch the SL is `start`.
PathSls path_sls_of(const Fabric& fabric, const std::vector<Pair>& pairs, std::size_t start) {
  IdVector<NodeId, PathSls::Class> sources(fabric.nodes().size());
  IdVector<Lid, PathSls::Class> destinations(fabric.top_lid().index() + 1);
  for (const EndpointId id : fabric.endpoints()) {
    const Endpoint& endpoint = fabric.endpoint(id);
    if (!endpoint.home.valid()) continue;
    sources[endpoint.node] = static_cast<PathSls::Class>(endpoint.home.index());
    for (const Lid lid : endpoint.lids()) destinations[lid] = sources[endpoint.node];
  }
  PathSls sls(std::move(sources), std::move(destinations));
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
  const Paths paths(graph, order, control);

  LaneAssignment lanes(graph, paths);
  const bool fits = lanes.fit(order, control);
  const std::size_t start = options.lash_start_lane;
  const LaneCap budget = lane_budget(fabric, options);
  if (!fits || start + lanes.counts().size() > budget.lanes) {
    return Refusal{
        fmt::format("it needs {}{}{}, but {}", fits ? "" : "more than ", counted(start + lanes.counts().size(), "lane"),
                    start > 0 ? fmt::format(" with the {} below --lash_start_vl", start) : "", budget.reason)};
  }
  lanes.balance(control);

  Routing routing{.tables = tables_of(graph, paths), .host_order = host_order(fabric)};
  if (start + lanes.counts().size() > 1) routing.path_sls = path_sls_of(fabric, lanes.pairs(), start);
  if (const std::optional<Refusal> refusal = check_multi_port_nodes(fabric, routing.path_sls)) return *refusal;
  return Solution{std::move(routing), {{describe_lanes(lanes.counts(), start)}}};
}

}  // namespace ibweave::engines
