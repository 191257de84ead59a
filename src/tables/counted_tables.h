// Tables whose routes have been counted, so that the loads of others that differ little cost only the difference.
#pragma once

#include "tables/link_loads.h"

namespace ibweave {
inline namespace tables {

class CountedTables {
 public:
  /// Both must outlive this. No route between hosts may run in a loop.
  CountedTables(const Fabric& fabric, const ForwardingTables& tables);

  [[nodiscard]] const NextHops& hops() const { return hops_; }

  /// What count_routes() gives for `others`, whose fabric is this one or comes from Fabric::without(). It follows only
  /// the routes that meet a changed entry or a lost cable, unless they are many.
  [[nodiscard]] LinkLoads loads_of(const NextHops& others) const;

 private:
  NextHops hops_;
  LinkLoads loads_;
};

}  // namespace tables
}  // namespace ibweave
