#include "engines/multicast/safe_trees.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include <fmt/core.h>

#include "deadlock/dependency_graph.h"
#include "deadlock/turn_scan.h"
#include "engines/classic/min_hop_tables.h"
#include "engines/tuning.h"
#include "support/text.h"

namespace ibweave::engines {
namespace {

/// Both channels of each cable, in rising order.
using TreeCables = std::vector<Channel>;

TreeCables escape_cables(const SwitchGraph& graph, const Routing& routing) {
  TreeCables cables;
  for (const PortId id : routing.escape_tree) {
    const Port& port = graph.fabric().port(id);
    const Channel c = graph.channel_at(graph.vertex_of(graph.fabric().as_switch(port.node)), port.number);
    cables.insert(cables.end(), {c, graph.reverse(c)});
  }
  std::ranges::sort(cables);
  return cables;
}

/// `tree` without the branches that lead to none of `homes`.
TreeCables pruned(const SwitchGraph& graph, TreeCables tree, std::span<const Vertex> homes) {
  IdVector<Vertex, std::size_t> ties(graph.vertices().size());
  for (const Channel c : tree) ++ties[graph.from(c)];
  for (const Vertex home : homes) ties[home] += 2;
  IdVector<Vertex, bool> cut(ties.size());
  for (Vertex v : graph.vertices()) {
    while (ties[v] == 1 && !cut[v]) {
      cut[v] = true;
      auto last_tie = std::ranges::lower_bound(tree, graph.out(v)[0]);
      while (cut[graph.to(*last_tie)]) ++last_tie;
      v = graph.to(*last_tie);
      --ties[v];
    }
  }
  std::erase_if(tree, [&](Channel c) { return cut[graph.from(c)] || cut[graph.to(c)]; });
  return tree;
}

/// Finds groups trees of their own.
class TreeSpreader {
 public:
  TreeSpreader(const SwitchGraph& graph, const ForwardingTables& tables, const TreeCables& escape,
               const Equipment& avoid)
      : graph_(graph),
        is_avoided_(cable_ends_of(graph.fabric(), avoid)),
        min_hops_(switch_distances(graph.fabric())),
        turns_(graph),
        dependencies_(turns_, 1),
        escape_is_safe_(dependencies_.assign(deadlock::scan_turns(turns_, tables).taken) && try_add(escape)),
        groups_on_(graph.channels().size()),
        groups_at_(graph.vertices().size()) {}

  /// Nothing if none of the trees tried is safe.
  std::optional<TreeCables> find(std::span<const Vertex> homes) {
    if (!escape_is_safe_) return {};
    for (const Vertex root : best_roots(homes)) {
      TreeCables tree = pruned(graph_, grow(root, homes), homes);
      if (std::ranges::none_of(tree, [&](Channel c) { return is_avoided(c); }) && try_add(tree)) return tree;
    }
    return {};
  }

  void count(const TreeCables& tree) {
    for (const Channel c : tree) {
      ++groups_on_[c];
      ++groups_at_[graph_.from(c)];
    }
  }

 private:
  [[nodiscard]] bool is_avoided(Channel c) const { return is_avoided_[graph_.port(c)]; }

  /// Adds every turn between two cables of the tree, or none.
  bool try_add(const TreeCables& tree) {
    std::vector<deadlock::ChannelDependency> turns;
    for (const Channel in : tree) {
      const IdRange<Channel> onward = graph_.out(graph_.to(in));
      for (auto out = std::ranges::lower_bound(tree, onward[0]); out != tree.end() && onward.contains(*out); ++out) {
        if (*out != graph_.reverse(in)) turns.push_back({in, *out});
      }
    }
    return dependencies_.try_use(turns);
  }

  [[nodiscard]] Distance distance(Vertex from, Vertex to) const {
    return min_hops_.distance(graph_.switch_of(from), graph_.switch_of(to));
  }

  /// The most central switches, the least used first.
  [[nodiscard]] std::vector<Vertex> best_roots(std::span<const Vertex> homes) const {
    IdVector<Vertex, Distance> farthest(graph_.vertices().size());
    for (const Vertex home : homes) {
      for (const Vertex v : graph_.vertices()) farthest[v] = std::max(farthest[v], distance(home, v));
    }
    std::vector<Vertex> roots = graph_.vertices().to_vector();
    std::erase_if(roots, [&](Vertex v) { return farthest[v] == kNoPath; });
    const std::size_t count = std::min(tuning::kRootsTried, roots.size());
    std::ranges::partial_sort(roots, roots.begin() + static_cast<std::ptrdiff_t>(count), {},
                              [&](Vertex v) { return std::tuple(farthest[v], groups_at_[v], v); });
    roots.resize(count);
    return roots;
  }

  /// Each home takes a shortest path towards the root, and joins the tree as soon as it can.
  [[nodiscard]] TreeCables grow(Vertex root, std::span<const Vertex> homes) const {
    TreeCables tree;
    IdVector<Vertex, bool> in_tree(graph_.vertices().size());
    in_tree[root] = true;
    const auto cost = [&](Channel c) {
      const Vertex next = graph_.to(c);
      return std::tuple(distance(root, next), is_avoided(c), !in_tree[next], groups_on_[c], groups_at_[next]);
    };
    for (Vertex v : homes) {
      while (!in_tree[v]) {
        Channel best = graph_.out(v)[0];
        for (const Channel c : graph_.out(v)) best = cost(c) < cost(best) ? c : best;
        tree.insert(tree.end(), {best, graph_.reverse(best)});
        in_tree[v] = true;
        v = graph_.to(best);
      }
    }
    std::ranges::sort(tree);
    return tree;
  }

  const SwitchGraph& graph_;
  IdVector<PortId, bool> is_avoided_;
  MinHopTables min_hops_;
  deadlock::Turns turns_;
  deadlock::ChannelDependencyGraph dependencies_;
  bool escape_is_safe_;
  IdVector<Channel, std::uint32_t> groups_on_;
  IdVector<Vertex, std::uint32_t> groups_at_;  // summed over its channels
};

std::vector<Vertex> homes_of(const SwitchGraph& graph, std::span<const EndpointId> members) {
  std::vector<Vertex> homes;
  for (const EndpointId id : members) homes.push_back(graph.vertex_of(graph.fabric().endpoint(id).home));
  std::ranges::sort(homes);
  homes.erase(std::unique(homes.begin(), homes.end()), homes.end());
  return homes;
}

}  // namespace

void add_safe_multicast_trees(const Fabric& fabric, std::span<const MulticastGroup> groups, const Equipment& avoid,
                              const Control& control, Solution& solution) {
  if (groups.empty()) return;
  Routing& routing = solution.routing;
  const SwitchGraph graph(fabric);
  const TreeCables escape = escape_cables(graph, routing);
  std::optional<TreeSpreader> spreader;
  if (groups.size() > 1 && !routing.needs_lanes()) {
    spreader.emplace(graph, routing.tables, escape, avoid);
  }

  std::size_t on_escape_tree = 0;
  for (const MulticastGroup& group : groups) {
    control.checkpoint("building multicast trees", routing.multicast.size(), groups.size());
    std::vector<PortId> ports;
    bool uses_escape_tree = false;
    for (const std::vector<EndpointId>& members : members_by_island(fabric, group)) {
      const std::vector<Vertex> homes = homes_of(graph, members);
      const std::optional<TreeCables> own = spreader ? spreader->find(homes) : std::nullopt;
      const TreeCables tree = own ? *own : pruned(graph, escape, homes);
      uses_escape_tree = uses_escape_tree || !own;
      if (spreader) spreader->count(tree);
      for (const Channel c : tree) ports.push_back(graph.port(c));
      for (const EndpointId id : members) {
        ports.push_back(fabric.port_id(fabric.endpoint(id).home, fabric.endpoint(id).home_port));
      }
    }
    std::ranges::sort(ports);
    routing.multicast.push_back({group.mlid, group.sl, std::move(ports)});
    on_escape_tree += uses_escape_tree ? 1 : 0;
  }
  solution.notes.push_back(
      {fmt::format("Multicast: {} on the spanning tree that is kept safe for it, {} on shortest paths.",
                   counted(on_escape_tree, "group"), with_commas(groups.size() - on_escape_tree))});
  solution.notes.back().is_routine = true;
}

}  // namespace ibweave::engines
