// Grows ftree's routes to one destination after another, and counts what each group and cable carries.
//
// The main path climbs from the destination's switch to a root by the least-used groups. Secondary paths climb all
// others. Every switch that a path reaches points all below it at itself, so sources join the main path as low as they
// can. An entry gives way only to a strictly shorter route, so where several ways lead to one switch, the order of the
// groups decides: by load, then by the far switch's tuple.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engines/classic/ftree_shape.h"

namespace ibweave::engines {

class FtreeRouter {
 public:
  /// A dummy host moves the counters like a compute port, which keeps later leaves in step. A switch gets no main path.
  enum class Kind : std::uint8_t { kCaPort, kDummy, kSwitch };

  struct Destination {
    Kind kind = Kind::kCaPort;
    SwitchId home;
    PortNumber home_port;
    std::size_t reverse_hops = 0;  ///< how often a path may step down and go on
  };

  FtreeRouter(const SwitchGraph& graph, const FtreeShape& shape, bool lookahead);

  /// Each switch's port towards the destination, or none. Valid until the next call.
  std::span<const PortNumber> route(const Destination& destination);

 private:
  using Hops = std::uint8_t;

  /// Only a sideways cable is both climbed and descended.
  struct Cable {
    PortNumber far_port;
    std::uint32_t climbs = 0;
    std::uint32_t descents = 0;
  };
  /// An up group counts the main paths that climb it; any other, the hosts' routes that it was given.
  struct Group {
    SwitchId far;  ///< none for a CA port
    std::uint32_t routes = 0;
    std::uint32_t first_cable = 0;
    TuplePlace place = kNoTuple;
    std::uint8_t cable_count = 0;
  };
  /// A switch's groups in one direction.
  struct Side {
    std::vector<Group> groups;
    bool needs_sorting = false;

    void count_route(Group& group);
    void sort_by_load();
    void sort_by_tuple();
  };
  struct Switch {
    Side up;
    Side down;
    Side sideways;
    bool has_cas = false;
    std::size_t turn = 0;  ///< picks the group by which a root first steps back
  };
  struct Climb {
    bool is_main = false;
    std::size_t reverse_hops = 0;
    Hops hops = 0;
  };

  Side add_side(const SwitchGraph& graph, const std::vector<PortGroup>& groups);
  Cable& least_used(const Group& group, std::uint32_t Cable::*count);
  void point_at(const Group& group, const Cable& cable, Hops hops);
  [[nodiscard]] bool gains_by_climb(const Group& group, Hops hops) const;

  // These return whether they reached a switch with CAs.
  bool descend(SwitchId id, Hops hops);
  bool descend_by(Side& side, Hops hops);
  bool climb(SwitchId id, Climb state);
  bool climb_onward(Switch& self, Climb state);
  bool climb_main(Side& up, Climb state);
  bool climb_sideways(Switch& self, SwitchId first_above, Climb state);
  bool step_back(SwitchId id, Climb state);

  bool admit_step_back(SwitchId to, Climb state);
  [[nodiscard]] std::size_t look_ahead(const std::vector<Group>& up) const;

  const Fabric& fabric_;
  const FtreeShape& shape_;
  bool lookahead_;
  IdVector<SwitchId, Switch> switches_;
  std::vector<Cable> cables_;

  // Of the present destination.
  Kind kind_ = Kind::kCaPort;
  IdVector<SwitchId, Hops> hops_;
  std::vector<PortNumber> ports_;
  std::size_t steps_back_ = 0;
  IdVector<SwitchId, Climb> best_step_back_;  // the fewest hops, and the most reverse hops left
};

}  // namespace ibweave::engines
