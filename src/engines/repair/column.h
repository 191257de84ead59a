// The entries of all switches for one LID, in any state of repair.
#pragma once

#include <algorithm>
#include <vector>

#include "engines/search/channel_loads.h"

namespace ibweave::engines {

/// Finds the channel of a table entry in O(1).
class ChannelIndex {
 public:
  explicit ChannelIndex(const SwitchGraph& graph);

  [[nodiscard]] const SwitchGraph& graph() const { return graph_; }
  [[nodiscard]] const IdVector<Vertex, Load>& hosts() const { return hosts_; }
  /// None for no entry, and for a port that is down, avoided or leads to no other switch.
  [[nodiscard]] Channel at(Vertex v, PortNumber number) const {
    const IdRange<PortId>& ports = ports_[v];
    return number.index() < ports.size() ? channels_[ports[number.index()]] : Channel();
  }

 private:
  const SwitchGraph& graph_;
  IdVector<Vertex, IdRange<PortId>> ports_;
  IdVector<PortId, Channel> channels_;
  IdVector<Vertex, Load> hosts_;
};

struct Column {
  explicit Column(const SwitchGraph& graph) : next(graph.vertices().size()) {}

  void load(const ChannelIndex& index, const ForwardingTables& tables, Lid to);
  /// What it costs this destination to use `c`, given the load that the others put on it.
  [[nodiscard]] float price(const SwitchGraph& graph, const ChannelLoads& loads, Channel c) const {
    const Vertex v = graph.from(c);
    return next[v] == c ? loads.price(c, std::max<Load>(0, loads[c] - flow[v])) : loads.prices()[c];
  }

  Lid lid;
  Vertex home;
  IdVector<Vertex, Channel> next;
  /// Senders before those that they send to. Switches in a forwarding loop are left out.
  std::vector<Vertex> downstream;
  /// The hosts whose packets pass, as far as they get. All 0 unless the LID is a host's.
  IdVector<Vertex, Load> flow;
  IdVector<Vertex, std::uint16_t> arrives;
};

/// The LIDs of a graph's endpoints, in rising order, which is the fastest to read columns in.
std::vector<Lid> lids_of(const SwitchGraph& graph);

}  // namespace ibweave::engines
