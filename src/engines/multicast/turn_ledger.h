// The turns that packets take in one lane, kept free of cycles as multicast trees are added.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fabric/switch_graph.h"
#include "graph/incremental_order.h"
#include "tables/forwarding_tables.h"

namespace ibweave::engines {

class TurnLedger {
 public:
  /// Starts with the turns of all entries of `tables`. `graph` holds the whole fabric.
  TurnLedger(const SwitchGraph& graph, const ForwardingTables& tables);

  /// Adds every turn between two cables of a tree, or none if they would close a cycle. The tree is given as both
  /// channels of each cable, in rising order.
  bool try_add_tree(std::span<const Channel> tree);

 private:
  void note_unicast_turns(const ForwardingTables& tables);
  void number_in_order_of_turns();

  const SwitchGraph& graph_;
  IdVector<Channel, std::vector<bool>> taken_;  // by the offset of the next channel
  IdVector<Channel, IncrementalOrder::Node> node_;
  IncrementalOrder order_;
  bool acyclic_ = true;
};

}  // namespace ibweave::engines
