// Which turns the entries of anyone's tables take. It reads the tables row by row, with vectors, and follows no route:
// O(entries x degree / the vectors' width).
#pragma once

#include <cstdint>
#include <vector>

#include "deadlock/turns.h"
#include "tables/next_hops.h"

namespace ibweave::deadlock {

/// The switches that send a LID to no other switch. Its home is always one.
struct DeadEnds {
  std::uint32_t count = 0;
  std::uint32_t sum = 0;  ///< of their vertices, which names the other one if there are two

  void add(Vertex v) {
    ++count;
    sum += static_cast<std::uint32_t>(v.index());
  }
};

struct TurnScan {
  std::vector<std::uint8_t> taken;  ///< 1 for each Turn that some LID is sent round
  IdVector<Channel, bool> is_used;
  IdVector<Lid, DeadEnds> dead_ends;
};

TurnScan scan_turns(const Turns& turns, const ForwardingTables& tables);

/// The same for a graph that only lacks some cables of one that has been scanned. `hops` are those of the scanned
/// fabric and tables. O(turns), and a pass over a row for each lost channel.
TurnScan narrow_scan(const Turns& scanned, const TurnScan& scan, const NextHops& hops, const Turns& turns);

}  // namespace ibweave::deadlock
