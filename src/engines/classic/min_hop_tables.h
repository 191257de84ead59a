// OpenSM's min-hop tables: for each pair of switches, the distance and the ports that achieve it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engines/classic/options.h"
#include "fabric/fabric.h"
#include "support/matrix.h"

namespace ibweave::engines {

using Distance = std::uint8_t;
inline constexpr Distance kNoPath = 255;

class MinHopTables {
 public:
  /// Starts without any way.
  explicit MinHopTables(const Fabric& fabric);
  /// Has no room for best ports.
  static MinHopTables distances_only(const Fabric& fabric) { return {fabric, 0}; }

  [[nodiscard]] Distance distance(SwitchId from, SwitchId to) const { return distances(from)[to.index()]; }
  /// Indexed by destination.
  [[nodiscard]] std::span<const Distance> distances(SwitchId from) const { return distances_.row(from.index()); }
  [[nodiscard]] std::span<Distance> distances(SwitchId from) { return distances_.row(from.index()); }

  /// Calls for different pairs of switches may run at the same time.
  void add_best(SwitchId from, SwitchId to, PortNumber port) {
    ports_.row(from.index())[word_of(to, port)] |= std::uint64_t{1} << port.index() % 64;
  }
  /// Adds `port` for every destination that is `weight` nearer to `neighbour`.
  void add_where_best(SwitchId from, PortNumber port, SwitchId neighbour, Distance weight);

  [[nodiscard]] bool is_best(SwitchId from, SwitchId to, PortNumber port) const {
    return port.index() < words_ * 64 && (ports_.row(from.index())[word_of(to, port)] >> port.index() % 64 & 1) != 0;
  }
  /// Replaces the content of `ports` by the best ones, in rising order.
  void list_best(SwitchId from, SwitchId to, std::vector<PortNumber>& ports) const;

 private:
  MinHopTables(const Fabric& fabric, std::size_t words);

  [[nodiscard]] std::size_t word_of(SwitchId to, PortNumber port) const {
    return port.index() / 64 * distances_.columns() + to.index();
  }

  std::size_t words_;  // per pair of switches
  Matrix<Distance> distances_;
  Matrix<std::uint64_t> ports_;
};

Distance hop_weight(const HopWeights& weights, PortId port);

/// The ways of minhop and dor: a port costs its weight plus its neighbour's distance. Loopback cables do not count.
MinHopTables min_hop_tables(const Fabric& fabric, const HopWeights& weights);

/// Only the distances, in hops.
MinHopTables switch_distances(const Fabric& fabric);

}  // namespace ibweave::engines
