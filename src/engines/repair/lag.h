// How far tables that have been repaired are behind a fresh routing of the same fabric.
#pragma once

#include <string>

#include "tables/forwarding_tables.h"

namespace ibweave::engines {

struct AutoOptions;

/// Shares of the fresh routing's figures, in the island that is worst off. None is below 0.
struct Lag {
  double bandwidth = 0;  ///< less, in random pairs
  double shifts = 0;     ///< less, in the shifts of the ranks; only on a tree
  double busiest = 0;    ///< more routes on the busiest link

  /// Whether it is more than the noise between two routings.
  [[nodiscard]] bool matters() const;
};

/// All routes between hosts must arrive in both.
Lag lag_behind(const Fabric& fabric, const ForwardingTables& tables, const ForwardingTables& fresh,
               const AutoOptions& steering);

/// "2.1% less bandwidth and 40% more routes on the busiest link", with only what matters.
std::string describe(const Lag& lag);

}  // namespace ibweave::engines
