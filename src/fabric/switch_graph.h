// The switches of a fabric as a compact directed graph: what the engines route on.
//
// A vertex is a switch, and a channel one direction of a cable between two different switches. A turn is a pair of
// channels that a route takes one after the other. Anything else about them lives in outside arrays.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fabric/fabric.h"
#include "graph/breadth_first.h"

namespace ibweave {
inline namespace fabric {

using Vertex = Id<struct VertexTag>;
using Channel = Id<struct ChannelTag>;

class SwitchGraph {
 public:
  /// `switches`, in rising order, with the cables among them, less any whose two ends are marked in `left_out`.
  /// Vertices are numbered in the same order.
  SwitchGraph(const Fabric& fabric, std::vector<SwitchId> switches, const IdVector<PortId, bool>& left_out = {});
  explicit SwitchGraph(const Fabric& fabric) : SwitchGraph(fabric, fabric.switches().to_vector()) {}

  [[nodiscard]] const Fabric& fabric() const { return *fabric_; }

  [[nodiscard]] IdRange<Vertex> vertices() const { return {0, switches_.size()}; }
  [[nodiscard]] SwitchId switch_of(Vertex v) const { return switches_[v.index()]; }
  /// None if the switch is not in this graph. O(log vertices).
  [[nodiscard]] Vertex vertex_of(SwitchId id) const;

  [[nodiscard]] IdRange<Channel> channels() const { return to_.ids(); }
  /// The channels that leave `v`, by rising port number.
  [[nodiscard]] IdRange<Channel> out(Vertex v) const { return {first_[v].index(), first_[v + 1].index()}; }
  [[nodiscard]] std::span<const Channel> first_channels() const { return {first_.begin(), first_.end()}; }
  [[nodiscard]] Vertex from(Channel c) const { return to_[reverse_[c]]; }
  [[nodiscard]] Vertex to(Channel c) const { return to_[c]; }
  [[nodiscard]] Channel reverse(Channel c) const { return reverse_[c]; }
  /// The channel's place among those that leave its switch.
  [[nodiscard]] std::size_t offset(Channel c) const { return c.index() - first_[from(c)].index(); }
  /// The port by which the channel leaves.
  [[nodiscard]] PortId port(Channel c) const { return port_[c]; }
  [[nodiscard]] PortNumber port_number(Channel c) const { return fabric_->port(port_[c]).number; }
  /// None unless a channel leaves `v` by this port. O(log degree).
  [[nodiscard]] Channel channel_at(Vertex v, PortNumber number) const;

  /// All that `v` delivers to: its hosts by port, then the switch itself and its other endpoints.
  [[nodiscard]] std::span<const EndpointId> endpoints(Vertex v) const { return endpoints_[v]; }
  [[nodiscard]] std::span<const EndpointId> hosts(Vertex v) const { return endpoints(v).first(host_count_[v]); }
  [[nodiscard]] std::size_t host_count() const { return total_hosts_; }

 private:
  void add_endpoints(Vertex v);

  const Fabric* fabric_;
  std::vector<SwitchId> switches_;
  IdVector<Vertex, Channel> first_;  // one more than there are vertices
  IdVector<Channel, Vertex> to_;
  IdVector<Channel, Channel> reverse_;
  IdVector<Channel, PortId> port_;
  IdVector<Vertex, std::vector<EndpointId>> endpoints_;
  IdVector<Vertex, std::size_t> host_count_;
  std::size_t total_hosts_ = 0;
};

BreadthFirst<Vertex> search_from(const SwitchGraph& graph, std::span<const Vertex> sources);

inline bool is_connected(const SwitchGraph& graph) {
  const Vertex first(0);
  return graph.vertices().empty() || search_from(graph, {&first, 1}).order.size() == graph.vertices().size();
}

/// Cables between each vertex and the nearest of `sources`, or kUnreached.
inline IdVector<Vertex, std::uint32_t> hops_from(const SwitchGraph& graph, std::span<const Vertex> sources) {
  return search_from(graph, sources).hops;
}

/// All switches, so that those that share neighbours follow each other. A pass that looks into each switch's
/// neighbours then finds their data still in the cache. The first form is for code that builds no SwitchGraph.
std::vector<SwitchId> order_by_neighbours(const Fabric& fabric);
std::vector<Vertex> order_by_neighbours(const SwitchGraph& graph);

}  // namespace fabric
}  // namespace ibweave
