// Which flows between some hosts can run, and which links they use. At most one step per switch and LID.
// Unlike count_routes(), it covers every LID of the chosen hosts, and notes which flows a link has besides how many.
//
// A flow can run if it arrives, and the way back does too: acknowledgements take it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "linktest/flow.h"

namespace ibweave::linktest {

struct LinkUse {
  std::uint64_t flows = 0;
  /// A hash of the set of flows. No plan can tell apart two links that have the same.
  std::uint64_t fingerprint = 0;
  bool fed = false;        ///< some flow comes to it from a link between switches
  bool continued = false;  ///< some flow goes on to one
};

class FlowCensus {
 public:
  FlowCensus(const NextHops& routes, std::span<const EndpointId> hosts, LidChoice choice);

  [[nodiscard]] const NextHops& routes() const { return routes_; }
  [[nodiscard]] const Fabric& fabric() const { return routes_.fabric(); }
  [[nodiscard]] const std::vector<SourceGroup>& groups() const { return groups_; }
  /// The LIDs that flows may go to, rising.
  [[nodiscard]] const std::vector<Lid>& lids() const { return lids_; }
  /// Those of one host.
  [[nodiscard]] IdRange<Lid> lids_of(EndpointId id) const {
    const Endpoint& host = fabric().endpoint(id);
    return choice_ == LidChoice::kAny ? host.lids() : IdRange<Lid>(host.lid.index(), host.lid.index() + 1);
  }
  [[nodiscard]] bool takes_part(EndpointId id) const { return id.valid() && takes_part_[id]; }
  /// Whether hosts at `home` can acknowledge what `sender` sends.
  [[nodiscard]] bool can_answer(SwitchId home, EndpointId sender) const {
    return cut_off_[home].empty() || !cut_off_[home][sender];
  }

  [[nodiscard]] const LinkUse& use(PortId link) const { return links_[link]; }
  /// The most links between switches on one flow.
  [[nodiscard]] std::size_t max_hops() const { return max_hops_; }
  /// Routes from a host to another's LID that do not arrive, though cables join the two.
  [[nodiscard]] std::uint64_t broken_routes() const { return broken_routes_; }
  [[nodiscard]] Flow broken_example() const { return broken_example_; }

 private:
  class Counter;

  void count();
  void find_cut_off();

  const NextHops& routes_;
  LidChoice choice_;
  std::vector<SourceGroup> groups_;
  std::vector<Lid> lids_;
  IdVector<EndpointId, bool> takes_part_;
  IdVector<SwitchId, IdVector<EndpointId, bool>> cut_off_;  // empty for a switch that reaches every host
  IdVector<PortId, LinkUse> links_;
  std::size_t max_hops_ = 0;
  std::uint64_t broken_routes_ = 0;
  Flow broken_example_;
};

}  // namespace ibweave::linktest
