// The SLs and SL2VL tables that a subnet manager is to hand out. Immutable, so any thread may ask.
#pragma once

#include <memory>

#include "tables/routing.h"

namespace ibweave::live {

class LanesInForce {
 public:
  /// Of `routing`, only the lanes count.
  LanesInForce(std::shared_ptr<const Fabric> fabric, const Routing& routing);

  [[nodiscard]] const Fabric& fabric() const { return *fabric_; }
  /// If not, the routes are safe in one lane, and so under whatever tables the site has.
  [[nodiscard]] bool are_needed() const { return for_routes_ > 1 || !path_sls_.all_zero(); }
  /// The lanes that links between switches must run.
  [[nodiscard]] std::size_t for_routes() const { return for_routes_; }
  /// The highest lane that any SL is mapped to, plus one.
  [[nodiscard]] std::size_t for_any_sl() const { return for_any_sl_; }
  [[nodiscard]] Sl highest_sl() const { return path_sls_.highest(); }

  /// `wish` is granted unless the routing relies on path SLs.
  [[nodiscard]] Sl path_sl(Lid source, Lid destination, Sl wish) const;
  /// For any two ports of a switch.
  [[nodiscard]] LaneMap map(SwitchId id, PortNumber in, PortNumber out) const;

 private:
  std::shared_ptr<const Fabric> fabric_;
  PathSls path_sls_;
  Sl2VlTables sl2vl_;
  std::size_t for_routes_;
  std::size_t for_any_sl_;
};

}  // namespace ibweave::live
