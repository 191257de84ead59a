// The effective bisection bandwidth of tables that differ little from known ones.
//
// It keeps, for every link, the flows of all pairings that cross it. Only the flows that move, and those that share a
// link with them, are then followed again. The result is that of random_pairings(), but for rounding.
// It counts flows itself, since ConcurrentFlows holds one pairing and cannot list the flows on a link. Building it
// costs O(pairings x hosts x hops), and a question at most about as much as random_pairings().
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "analysis/score/patterns.h"
#include "graph/adjacency_array.h"

namespace ibweave::analysis {

class PairingLedger {
 public:
  /// Both must outlive the ledger.
  PairingLedger(const Fabric& fabric, const ForwardingTables& tables);

  /// The bandwidth of random_pairings(), for the known tables and for others of the same fabric.
  [[nodiscard]] double bandwidth() const { return bandwidth_; }
  [[nodiscard]] double bandwidth(const ForwardingTables& others) const;

 private:
  struct Flow {
    std::uint16_t pairing = 0;
    std::uint16_t sender = 0;  // a place among the hosts
    friend auto operator<=>(const Flow&, const Flow&) = default;
  };

  /// A change in the number of flows of one pairing on one link.
  struct LoadChange {
    std::uint16_t pairing = 0;
    PortId link;
    int flows = 0;
  };

  template <class Visit>
  bool follow(const NextHops& routes, Flow flow, Visit visit) const;
  template <class Visit>
  bool follow_all(Visit visit) const;
  /// None for the odd one out.
  [[nodiscard]] Lid target(Flow flow) const { return lids_[pairings_.partners[flow.pairing][flow.sender]]; }
  [[nodiscard]] std::optional<std::vector<Flow>> flows_moved_by(const NextHops& others, std::size_t most) const;
  [[nodiscard]] std::vector<LoadChange> changes_by(std::span<const Flow> moved, const NextHops& others) const;
  [[nodiscard]] double share(const NextHops& routes, Flow flow, std::span<const LoadChange> changes) const;

  NextHops routes_;
  Pairings pairings_;
  double bandwidth_;
  std::vector<SwitchId> homes_;  // these two by place
  std::vector<Lid> lids_;
  // Flows are counted pairing by pairing and listed link by link, which is how each is looked up.
  std::vector<IdVector<PortId, std::uint16_t>> counts_;
  std::optional<AdjacencyArray<PortId, Flow>> flows_on_;  // each list rising; none if the ledger is of no use
};

}  // namespace ibweave::analysis
