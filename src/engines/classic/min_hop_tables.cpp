#include "engines/classic/min_hop_tables.h"

#include <algorithm>
#include <bit>

#include "fabric/switch_graph.h"
#include "support/parallel.h"

namespace ibweave::engines {
namespace {

std::size_t words_for_ports(const Fabric& fabric) {
  std::size_t highest = 0;
  for (const PortId id : fabric.switch_ports()) {
    if (fabric.peer_switch(id).valid()) highest = std::max(highest, fabric.port(id).number.index());
  }
  return highest / 64 + 1;
}

/// Written so that the loops over it vectorise.
Distance saturating_sum(Distance distance, Distance weight) {
  return static_cast<Distance>(std::min(distance, static_cast<Distance>(kNoPath - weight)) + weight);
}

/// Lowers each of `own` to the neighbour's plus `weight`. True if any fell.
bool relax(std::span<Distance> own, std::span<const Distance> neighbour, Distance weight) {
  Distance fell = 0;
  for (std::size_t i = 0; i < own.size(); ++i) {
    const Distance least = std::min(own[i], saturating_sum(neighbour[i], weight));
    fell |= static_cast<Distance>(own[i] ^ least);
    own[i] = least;
  }
  return fell != 0;
}

/// Bellman-Ford for the destinations `first` to `last` at once.
void find_distances(const SwitchGraph& graph, const IdVector<Channel, Distance>& weights, std::size_t first,
                    std::size_t last, MinHopTables& min_hops) {
  const auto distances = [&](Vertex v) { return min_hops.distances(graph.switch_of(v)).subspan(first, last - first); };
  IdVector<Vertex, bool> has_news(graph.vertices().size());
  for (const Vertex v : IdRange<Vertex>(first, last)) {
    distances(v)[v.index() - first] = 0;
    has_news[v] = true;
  }
  for (bool settled = false; !settled;) {
    settled = true;
    for (const Vertex v : graph.vertices()) {
      if (!has_news[v]) continue;
      has_news[v] = settled = false;
      for (const Channel c : graph.out(v)) {
        if (relax(distances(graph.to(c)), distances(v), weights[graph.reverse(c)])) has_news[graph.to(c)] = true;
      }
    }
  }
}

void find_all_distances(const SwitchGraph& graph, const IdVector<Channel, Distance>& weights, MinHopTables& min_hops) {
  constexpr std::size_t kDestinationsPerTask = 256;
  parallel_blocks(graph.vertices().size(), kDestinationsPerTask,
                  [&](std::size_t first, std::size_t last) { find_distances(graph, weights, first, last, min_hops); });
}

}  // namespace

MinHopTables::MinHopTables(const Fabric& fabric) : MinHopTables(fabric, words_for_ports(fabric)) {}

MinHopTables::MinHopTables(const Fabric& fabric, std::size_t words)
    : words_(words),
      distances_(fabric.switches().size(), fabric.switches().size(), kNoPath),
      ports_(fabric.switches().size(), fabric.switches().size() * words_, 0) {}

void MinHopTables::list_best(SwitchId from, SwitchId to, std::vector<PortNumber>& ports) const {
  ports.clear();
  for (std::size_t first = 0; first < words_ * 64; first += 64) {
    for (std::uint64_t bits = ports_.row(from.index())[word_of(to, PortNumber(first))]; bits != 0; bits &= bits - 1) {
      ports.emplace_back(first + static_cast<std::size_t>(std::countr_zero(bits)));
    }
  }
}

Distance hop_weight(const HopWeights& weights, PortId port) {
  const auto found = weights.find(port);
  return found == weights.end() ? 1 : found->second;
}

MinHopTables min_hop_tables(const Fabric& fabric, const HopWeights& weights) {
  const SwitchGraph graph(fabric);
  IdVector<Channel, Distance> channel_weights;
  for (const Channel c : graph.channels()) channel_weights.add(hop_weight(weights, graph.port(c)));

  MinHopTables min_hops(fabric);
  find_all_distances(graph, channel_weights, min_hops);
  parallel_for(graph.vertices().size(), [&](std::size_t index) {
    const SwitchId from = graph.switch_of(Vertex(index));
    for (const Channel c : graph.out(Vertex(index))) {
      min_hops.add_where_best(from, graph.port_number(c), graph.switch_of(graph.to(c)), channel_weights[c]);
    }
  });
  return min_hops;
}

MinHopTables switch_distances(const Fabric& fabric) {
  const SwitchGraph graph(fabric);
  MinHopTables min_hops = MinHopTables::distances_only(fabric);
  find_all_distances(graph, IdVector<Channel, Distance>(graph.channels().size(), 1), min_hops);
  return min_hops;
}

void MinHopTables::add_where_best(SwitchId from, PortNumber port, SwitchId neighbour, Distance weight) {
  const std::span<const Distance> own = distances(from);
  const std::span<const Distance> onward = distances(neighbour);
  const std::span<std::uint64_t> words = ports_.row(from.index()).subspan(word_of(SwitchId(0), port));
  for (std::size_t to = 0; to < own.size(); ++to) {
    const bool best = own[to] != kNoPath && onward[to] + weight == own[to];
    words[to] |= std::uint64_t{best} << port.index() % 64;
  }
}

}  // namespace ibweave::engines
