// The effective bisection bandwidth of tables that differ little from known ones.
//
// It keeps, for every link, the flows of all pairings that cross it. Only the flows that move, and those that share a
// link with them, are then followed again.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "score/pairings.h"
#include "score/routes.h"

namespace ibweave {

class PairingLedger {
 public:
  /// Both must outlive the ledger.
  PairingLedger(const Fabric& fabric, const ForwardingTables& tables);

  /// The bandwidth of random_pairings(), for the known tables and for others of the same fabric.
  [[nodiscard]] double bandwidth() const { return bandwidth_; }
  [[nodiscard]] double bandwidth(const ForwardingTables& others) const;

 private:
  using Flow = std::uint32_t;  // pairing * hosts + the sender's place

  /// A change in the number of flows of one pairing on one link.
  struct Shift {
    std::uint32_t pairing = 0;
    PortId link;
    int flows = 0;
  };

  template <class Visit>
  bool follow(const Routes& routes, Flow flow, Visit visit) const;
  [[nodiscard]] Lid target(Flow flow) const;
  [[nodiscard]] std::uint32_t pairing_of(Flow flow) const;
  [[nodiscard]] std::span<const Flow> flows_on(PortId link) const;
  [[nodiscard]] std::span<const Flow> flows_on(PortId link, std::uint32_t pairing) const;
  [[nodiscard]] std::vector<PortId> links_left_by(const ForwardingTables& others) const;
  [[nodiscard]] std::vector<Shift> shifts_of(std::span<const Flow> moved, const Routes& others) const;
  [[nodiscard]] double share(const Routes& routes, Flow flow, std::span<const Shift> shifts) const;

  Routes routes_;
  Pairings pairings_;
  double bandwidth_;
  bool all_arrive_ = true;
  std::vector<std::size_t> first_;  // by link, into flows_
  std::vector<Flow> flows_;         // rising for each link
};

}  // namespace ibweave
