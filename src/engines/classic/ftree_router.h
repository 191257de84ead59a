// Grows ftree's routes to one destination after another, and counts what each group and cable carries.
//
// The main path climbs from the destination's switch to a root by the least-used groups. Secondary paths climb all
// others. Every switch that a path reaches points all below it at itself, so sources join the main path as low as they
// can. An entry gives way only to a strictly shorter route.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engines/classic/ftree_shape.h"

namespace ibweave {

class FtreeRouter {
 public:
  /// A dummy host moves the counters like a compute port, which keeps later leaves in step. A switch gets no main path.
  enum class Kind : std::uint8_t { kCaPort, kDummy, kSwitch };

  struct Destination {
    Kind kind = Kind::kCaPort;
    SwitchId home;
    PortNumber home_port;
    std::size_t reverse_hops = 0;  ///< how often the main path may step down and go on
  };

  FtreeRouter(const SwitchGraph& graph, const FtreeShape& shape, bool lookahead);

  /// Each switch's port towards the destination, or none. Valid until the next call.
  std::span<const PortNumber> route(const Destination& destination);

 private:
  using Hops = std::uint8_t;

  struct Cable {
    PortNumber far_port;
    std::uint32_t routes = 0;
  };
  /// An up group counts the main paths that climb it; any other, the hosts' routes that it was given.
  struct Group {
    SwitchId far;
    std::uint32_t routes = 0;
    std::uint32_t first_cable = 0;
    std::uint8_t cable_count = 0;
    std::uint8_t place = 0;  ///< in the order of tuples; the same for all that have none
  };
  struct Switch {
    std::vector<Group> up;  // always by routes, then place
    std::vector<Group> down;
    std::vector<Group> sideways;
    bool has_cas = false;
  };
  struct Climb {
    bool is_main = false;
    std::size_t reverse_hops = 0;
    Hops hops = 0;
  };

  std::vector<Group> add_groups(const SwitchGraph& graph, const std::vector<PortGroup>& groups);
  Cable& least_used(const Group& group);
  bool point_at(const Group& group, const Cable& cable, Hops hops);
  bool descend(SwitchId id, Hops hops);
  bool descend_by(std::vector<Group>& groups, Hops hops);
  void climb(SwitchId id, Climb state);
  void climb_main(SwitchId id, Climb state);
  void step_back(SwitchId id, Climb state);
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
  IdVector<SwitchId, Climb> stepped_back_to_;
};

}  // namespace ibweave
