// The traffic that routes are balanced for.
#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "engines/search/destination_trees.h"
#include "fabric/workload.h"

namespace ibweave::engines {

/// Weighted host pairs.
using Load = std::int64_t;

/// Every host sends one unit to every other, and more to those that share a job with it or that the traffic names.
class Demand {
 public:
  /// Hosts that are not in the graph are passed over. Each of `classes` is balanced in itself; with none, all hosts
  /// make one.
  Demand(const SwitchGraph& graph, const std::vector<std::vector<EndpointId>>& classes,
         const std::vector<std::vector<EndpointId>>& jobs, const TrafficMatrix& traffic = {});

  /// None is empty, and every host is in exactly one: the first that was given with it, or else a last one of the rest.
  [[nodiscard]] const std::vector<std::vector<EndpointId>>& classes() const { return classes_; }
  /// The LID at `lid_offset` of each host of a class that has so many.
  [[nodiscard]] std::vector<Destination> destinations(std::size_t host_class, std::size_t lid_offset) const;
  /// True if all hosts are alike.
  [[nodiscard]] bool is_uniform() const { return classes_.size() <= 1 && senders_.empty(); }

  /// What each vertex sends to the destination.
  void sources(const Destination& destination, IdVector<Vertex, Load>& flow) const;
  /// What a host's own cable carries; links with less are no bottleneck.
  [[nodiscard]] Load host_cable_load() const { return std::max<Load>(1, static_cast<Load>(graph_.host_count()) - 1); }

 private:
  using Senders = std::vector<std::pair<Vertex, Load>>;

  void add_flows(std::span<const EndpointId> from, std::span<const EndpointId> to, double per_pair);
  [[nodiscard]] Vertex home_of(EndpointId host) const { return graph_.vertex_of(graph_.fabric().endpoint(host).home); }

  const SwitchGraph& graph_;
  IdVector<Vertex, Load> hosts_at_;
  std::vector<std::vector<EndpointId>> classes_;
  std::vector<Senders> senders_;
  std::multimap<EndpointId, std::size_t> senders_to_;
};

}  // namespace ibweave::engines
