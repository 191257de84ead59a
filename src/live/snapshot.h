// A fabric and its proven routing, as a subnet manager asks about them. Immutable, so any thread may.
#pragma once

#include <span>
#include <vector>

#include "pipeline/verified_routing.h"

namespace ibweave::live {

class Snapshot {
 public:
  /// The routing must have an escape tree, and have been verified with a group of all endpoints on it.
  Snapshot(Fabric fabric, pipeline::VerifiedRouting verified);

  [[nodiscard]] const Fabric& fabric() const { return fabric_; }
  [[nodiscard]] const pipeline::VerifiedRouting& verified() const { return verified_; }
  [[nodiscard]] const Routing& routing() const { return verified_.routing(); }

  /// `wish` is granted unless the routing relies on path SLs.
  [[nodiscard]] Sl path_sl(Lid source, Lid destination, Sl wish) const;

  /// Both ends of the cables of the escape tree that join these switches.
  [[nodiscard]] std::vector<PortId> multicast_cables(std::span<const SwitchId> members) const;
  /// Whether groups on this SL are proven safe.
  [[nodiscard]] bool carries_multicast_on(Sl sl) const;

 private:
  Fabric fabric_;
  pipeline::VerifiedRouting verified_;
  IdVector<SwitchId, PortId> to_parent_;
  IdVector<SwitchId, std::size_t> depth_;
  IdVector<SwitchId, SwitchId> root_;
};

}  // namespace ibweave::live
