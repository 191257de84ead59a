// Which turns the entries of anyone's tables take, found row by row without following a route.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fabric/switch_graph.h"
#include "tables/forwarding_tables.h"

namespace ibweave::engines {

/// The switches that send a LID to no other switch. Its home is always one.
struct DeadEnds {
  std::uint32_t count = 0;
  std::uint32_t sum = 0;  ///< of their vertices, which names the other one if there are two
};

class TurnScan {
 public:
  TurnScan(const SwitchGraph& graph, const ForwardingTables& tables);

  /// Whether some LID is sent over `in` and then out of this port.
  [[nodiscard]] bool follows(Channel in, PortNumber out) const { return seen_[first_mark_[in] + out.index()] != 0; }
  [[nodiscard]] bool is_used(Channel c) const;
  [[nodiscard]] DeadEnds dead_ends(Lid lid) const { return dead_ends_[lid.index()]; }

 private:
  void scan(Vertex v, IdRange<Lid> lids, std::span<DeadEnds> dead_ends);

  const SwitchGraph& graph_;
  const ForwardingTables& tables_;
  std::size_t stride_ = 0;
  // For each switch, by its own port and the next switch's. The last of either stands for all that do not exist.
  std::vector<std::uint8_t> seen_;
  IdVector<Vertex, std::size_t> first_of_switch_;
  IdVector<Channel, std::size_t> first_mark_;
  std::vector<DeadEnds> dead_ends_;
};

}  // namespace ibweave::engines
