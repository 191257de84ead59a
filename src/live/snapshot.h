// A fabric and its proven routing, as a subnet manager asks about them. Immutable, so any thread may.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "pipeline/verified_routing.h"

namespace ibweave::live {

class Snapshot {
 public:
  /// The routing's first multicast tree must join all endpoints.
  Snapshot(std::shared_ptr<const Fabric> fabric, pipeline::VerifiedRouting verified);

  [[nodiscard]] const Fabric& fabric() const { return *fabric_; }
  [[nodiscard]] const pipeline::VerifiedRouting& verified() const { return verified_; }
  [[nodiscard]] const Routing& routing() const { return verified_.routing(); }

  /// Both ends of the cables that join these switches, in one of the proven trees. Groups take those in turn.
  [[nodiscard]] std::vector<PortId> multicast_cables(std::span<const SwitchId> members,
                                                     Lid mlid = kFirstMulticastLid) const;
  /// Whether groups on this SL are proven safe.
  [[nodiscard]] bool carries_multicast_on(Sl sl) const;

 private:
  struct RootedTree {
    RootedTree(const Fabric& fabric, const MulticastTree& tree);

    IdVector<SwitchId, PortId> to_parent;
    IdVector<SwitchId, std::size_t> depth;
    IdVector<SwitchId, SwitchId> root;
  };

  std::shared_ptr<const Fabric> fabric_;
  pipeline::VerifiedRouting verified_;
  std::vector<RootedTree> trees_;
};

}  // namespace ibweave::live
