// Relieves the overloaded channels of a tree's tables, and leaves every other entry as it is.
//
// For each such channel it finds the switches whose routes cross it, and moves them one by one to their cheapest other
// choice until the channel is within its limit. The destinations with the least on it go first: those are the displaced
// ones, and the formula's own stay. So the work, and the change, is in proportion to the overload, not to the tables.
#pragma once

#include "engines/tree/even_shares.h"
#include "engines/tree/up_down_choices.h"
#include "support/control.h"
#include "tables/link_loads.h"

namespace ibweave::engines {

class Relief {
 public:
  /// For the routes from all hosts to the LID at `lid_offset` of each. It counts their load, in O(entries).
  Relief(const UpDownRule& rule, std::span<const EndpointId> hosts, std::size_t lid_offset, ForwardingTables& tables,
         Overload overload = Overload::kAnywhere, double slack = 1);

  /// See EvenShares.
  [[nodiscard]] double excess() const { return shares_.excess(); }
  [[nodiscard]] const ChannelLoads& loads() const { return loads_; }

  /// Returns how many entries it has changed.
  std::size_t run(std::size_t passes, const Control& control);

 private:
  /// The destinations whose routes cross the channel, the lightest first.
  [[nodiscard]] std::vector<Destination> users_of(Channel c) const;
  /// Calls `visit` with `v` and each switch whose route passes it, the farthest first.
  template <class Visit>
  void for_each_upstream(Vertex v, Lid lid, bool past_leaves, Visit& visit) const;
  [[nodiscard]] Load flow_through(Vertex v, Lid lid, bool past_leaves) const;
  void shed(Channel overloaded, const Destination& destination);
  void add_load(Channel first, const Destination& destination, Load load);
  bool move_if_cheaper(Vertex v, const Destination& destination);

  const UpDownRule& rule_;
  const SwitchGraph& graph_;
  ForwardingTables& tables_;
  NextHops hops_;
  NextChannels entries_;
  IdVector<Lid, Vertex> homes_;  // of the LIDs that count
  Passages passages_;            // with some that routes have left
  ChannelLoads loads_;
  EvenShares shares_;
  IdVector<Channel, PortNumber> port_back_;  // by which the far end sends to the near one
  std::vector<Channel> choices_;
  std::size_t moves_ = 0;
};

}  // namespace ibweave::engines
