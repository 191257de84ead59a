#pragma once

#include <cstdint>
#include <vector>

#include "support/assert.h"
#include "support/matrix.h"
#include "tables/destination_tree.h"

namespace ibweave::engines {

/// A LID, and the switch that delivers to it.
struct Destination {
  Lid lid;
  Vertex home;
};

/// The complete trees of many destinations, at a byte per switch and tree.
class DestinationTrees {
 public:
  /// Without any tree yet.
  DestinationTrees(const SwitchGraph& graph, std::vector<Destination> destinations);

  [[nodiscard]] std::size_t size() const { return destinations_.size(); }
  [[nodiscard]] const Destination& destination(std::size_t i) const { return destinations_[i]; }
  [[nodiscard]] bool leads_to(Lid lid) const { return size() > 0 && destinations_[index_of_[lid]].lid == lid; }
  [[nodiscard]] std::size_t index_of(Lid lid) const {
    IBWEAVE_ASSERT(leads_to(lid));
    return index_of_[lid];
  }
  [[nodiscard]] bool has(std::size_t i) const { return present_[i] != 0; }

  [[nodiscard]] Channel next(std::size_t i, Vertex v) const {
    IBWEAVE_ASSERT(has(i) && v != destinations_[i].home);
    return graph_->out(v)[offsets_.row(i)[v.index()]];
  }
  void load(std::size_t i, DestinationTree& tree) const;
  /// The same for a caller that knows an order of the tree.
  void load(std::size_t i, DestinationTree& tree, const std::vector<Vertex>& order) const;
  /// Different trees may be stored from different threads.
  void store(std::size_t i, const DestinationTree& tree);

  void copy_tree(std::size_t i, const DestinationTrees& other, std::size_t other_index);

  /// The tables must have complete routes for all the destinations.
  void copy_from(const ForwardingTables& tables);
  void copy_to(ForwardingTables& tables) const;

 private:
  void load_entries(std::size_t i, DestinationTree& tree) const;
  template <class Visit>
  void for_each_entry(Visit visit) const;

  const SwitchGraph* graph_;
  std::vector<Destination> destinations_;
  IdVector<Lid, std::uint16_t> index_of_;
  Matrix<std::uint8_t> offsets_;  // by tree and vertex: the place of the channel among the vertex's
  std::vector<std::uint8_t> present_;
};

}  // namespace ibweave::engines
