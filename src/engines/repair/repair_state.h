// What all the steps of a repair share, for one connected graph.
#pragma once

#include <algorithm>
#include <vector>

#include "deadlock/lane_model.h"
#include "engines/search/channel_loads.h"
#include "engines/search/demand.h"

namespace ibweave::engines {

struct RepairState {
  /// `hops` reads the tables of `routing`, whose lanes must be complete.
  RepairState(SwitchGraph island, const NextHops& old_hops, const NextHops& hops, Routing& routing);

  [[nodiscard]] bool is_host(Lid lid) const { return graph.fabric().endpoint(graph.fabric().owner(lid)).is_host(); }
  void set_entry(Lid lid, Channel c) { tables.set(graph.switch_of(graph.from(c)), lid, graph.port_number(c)); }

  const SwitchGraph graph;
  /// Those of the graph's endpoints, in rising order, which is the fastest to read trees in.
  const std::vector<Lid> lids;
  const Demand demand;
  const deadlock::Turns turns;
  const deadlock::LaneModel lanes;
  const NextChannels old_entries;
  const NextChannels entries;
  ForwardingTables& tables;
  deadlock::ChannelDependencyGraph dependencies;
  ChannelLoads loads;
  /// Whether every mixture of old and new entries must be safe too. Only in one lane, with all old dependencies added.
  bool hitless = false;
};

/// The routes to one LID in any state of repair, with their share of the loads.
struct CountedTree : DestinationTree {
  using DestinationTree::DestinationTree;

  void load(const RepairState& state, Lid to) { load(state, state.entries, to); }
  void load(const RepairState& state, const NextChannels& entries, Lid to);
  /// What it costs this destination to go from `v` over `c`, given the load that the others put on that.
  [[nodiscard]] float price(const ChannelLoads& loads, Vertex v, Channel c) const {
    return next[v] == c ? loads.price(c, std::max<Load>(0, loads[c] - flow[v])) : loads.prices()[c];
  }
  [[nodiscard]] bool arrives(Vertex v) const { return hops[v] != kUnreached; }

  Lid lid;
  /// The hosts whose packets pass, as far as they get. All 0 unless the LID is a host's.
  IdVector<Vertex, Load> flow;
  IdVector<Vertex, std::uint32_t> hops;
};

}  // namespace ibweave::engines
