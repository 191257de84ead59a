// What one switch does with one packet.
#pragma once

#include <optional>

#include "support/assert.h"
#include "tables/routing.h"
#include "verify/verify.h"

namespace ibweave::verify {

/// How many destinations a thread takes at a time: neighbouring LIDs share their cache lines of the tables.
inline constexpr std::size_t kLidsPerTask = 64;

/// A packet at a switch's input.
struct Arrival {
  SwitchId at;
  PortNumber in;
};

/// The packet goes on to the switch `next`, or else meets `fate` here.
struct Hop {
  Fate fate = Fate::kArrives;
  PortNumber out;
  Lane lane{0};
  PortId link;
  Arrival next;

  [[nodiscard]] bool goes_on() const { return next.at.valid(); }
};

/// The lanes that the packets judged so far have used.
struct LaneUse {
  Lane highest{0};
  bool folded = false;

  void add(const LaneUse& other) { *this = {std::max(highest, other.highest), folded || other.folded}; }
};

class SwitchModel {
 public:
  SwitchModel(const Fabric& fabric, const Routing& routing, bool ignore_path_sls, bool ignore_groups = false);

  [[nodiscard]] const Fabric& fabric() const { return fabric_; }
  [[nodiscard]] const Routing& routing() const { return routing_; }
  [[nodiscard]] Sl sl(NodeId source, Lid lid) const {
    return sl_count_ > 1 ? routing_.path_sls.sl(source, lid) : Sl(0);
  }
  /// Bounds on what packets can use.
  [[nodiscard]] std::size_t sl_count() const { return sl_count_; }
  [[nodiscard]] std::size_t lane_count() const { return lane_count_; }
  /// Of any switch, with its port 0.
  [[nodiscard]] std::size_t most_ports() const { return most_ports_; }
  /// The bound on lanes if packets had any SL below `sls`.
  [[nodiscard]] std::size_t lanes_for(std::size_t sls) const;
  /// True if no unicast packet can leave lane 0.
  [[nodiscard]] bool has_plain_lanes() const { return sl_count_ == 1 && sl0_is_lane0_; }

  /// Switches that cables connect have the same number. They are found apart from the engines' islands.
  [[nodiscard]] std::size_t island_of(SwitchId id) const { return island_of_[id]; }
  [[nodiscard]] std::size_t island_count() const { return island_count_; }

  /// Whether switches may choose among the ports of a group.
  [[nodiscard]] bool is_adaptive() const { return is_adaptive_; }

  /// A unicast packet that follows the forwarding table.
  Hop forward(Arrival packet, Lid lid, Sl sl, LaneUse& use) const {
    const PortNumber out = routing_.tables.port(packet.at, lid);
    if (!out.valid()) return {routing_.tables.is_unknown(packet.at, lid) ? Fate::kUnknownEntry : Fate::kDeadEnd};
    return forward_by(packet, out, lid, sl, use);
  }

  /// One that leaves by `out`.
  Hop forward_by(Arrival packet, PortNumber out, Lid lid, Sl sl, LaneUse& use) const {
    Hop hop = send(packet, out, sl, use);
    if (!hop.goes_on() && hop.fate == Fate::kArrives && !owns(receiver(hop.link), lid)) {
      hop.fate = Fate::kWrongDestination;
    }
    return hop;
  }

  /// The ports that it may take besides the static one: those of its group, but for its way in.
  [[nodiscard]] PortSet other_choices(Arrival packet, Lid lid) const {
    PortSet ports = is_adaptive_ ? routing_.groups.ports(packet.at, lid) : PortSet();
    ports.remove(packet.in);
    ports.remove(routing_.tables.port(packet.at, lid));
    return ports;
  }

  /// Calls `visit(hop)` for the static port first, and then for each other choice.
  template <class Visit>
  void for_each_choice(Arrival packet, Lid lid, Sl sl, LaneUse& use, Visit visit) const {
    visit(forward(packet, lid, sl, use));
    other_choices(packet, lid).for_each([&](PortNumber out) { visit(forward_by(packet, out, lid, sl, use)); });
  }

  /// Where a packet that leaves by a switch's link arrives; at no switch if the link leads to none.
  [[nodiscard]] Arrival far_end(PortId link) const { return far_end_[link]; }

  [[nodiscard]] PortSet ports_to_switches(SwitchId id) const {
    PortSet ports;
    for (const PortId link : fabric_.ports(id)) {
      if (far_end_[link].at.valid()) ports.add(fabric_.port(link).number);
    }
    return ports;
  }

  /// Any packet that leaves by `out`. It "arrives" if that leads to an endpoint.
  Hop send(Arrival packet, PortNumber out, Sl sl, LaneUse& use) const {
    Hop hop{.out = out, .link = fabric_.port_id(packet.at, out)};
    if (out == kManagementPort) return hop;
    if (!hop.link.valid() || !far_end_[hop.link].in.valid()) return {Fate::kDeadPort, out};
    if (sl != Sl(0) || !sl0_is_lane0_) {
      const std::optional<LaneMap> map = routing_.sl2vl.map(packet.at, packet.in, out);
      if (!map) return {Fate::kUnknownLane, out};
      if (map->lane(sl) == kDropLane) return {Fate::kDropped, out};
      hop.lane = fit(map->lane(sl), hop.link, use);
    }
    hop.next = far_end_[hop.link];
    return hop;
  }

  /// Who takes a packet that leaves by `link`, if not another switch.
  [[nodiscard]] EndpointId receiver(PortId link) const {
    const Port& port = fabric_.port(link);
    return port.peer.valid() ? fabric_.port(port.peer).endpoint : port.endpoint;
  }

  /// Each plane of an adapter owns its LIDs.
  [[nodiscard]] bool owns(EndpointId id, Lid lid) const {
    return id.valid() && fabric_.endpoint(id).first_plane == fabric_.owner(lid);
  }
  /// None if no owner of the LID is cabled to this island.
  [[nodiscard]] EndpointId owner_in(std::size_t island, Lid lid) const;

  /// Whether others expect it in all their planes: it has several, or it is a host that is down to one of them.
  [[nodiscard]] bool is_meant_for_every_plane(EndpointId id) const;
  /// An adapter sends on all its planes, so also on those that lack the LID's owner. Such a packet is a stray.
  [[nodiscard]] bool sends_strays(EndpointId id) const;
  /// Whether some switch may pass a stray on.
  [[nodiscard]] bool may_forward_strays() const;

 private:
  void flood_island(SwitchId start);

  Lane fit(Lane lane, PortId link, LaneUse& use) const {
    const std::size_t lanes = fabric_.port(link).link.data_lanes;
    if (lanes != 0 && lane.index() >= lanes) {
      use.folded = true;
      lane = Lane(lane.index() % lanes);
    }
    if (use.highest < lane) use.highest = lane;
    return lane;
  }

  const Fabric& fabric_;
  const Routing& routing_;
  std::size_t sl_count_;
  std::size_t lane_count_ = 1;
  std::size_t most_ports_ = 1;
  bool sl0_is_lane0_ = true;
  bool is_adaptive_;
  IdVector<PortId, Arrival> far_end_;
  IdVector<SwitchId, std::size_t> island_of_;
  std::size_t island_count_ = 0;
};

}  // namespace ibweave::verify
