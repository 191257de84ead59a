// The default engine: safe, balanced routes between all LIDs of any fabric. It never refuses.
#pragma once

#include <vector>

#include "engines/effort.h"
#include "engines/engine.h"
#include "fabric/builder.h"
#include "fabric/fabric.h"
#include "fabric/workload.h"
#include "support/control.h"

namespace ibweave::engines {

struct AutoOptions {
  /// The most virtual lanes to use. Links that say they have fewer lower it.
  std::size_t lanes = 1;
  Effort effort = Effort::kNormal;
  /// Classes that are each balanced in themselves. Without a list, every host that is not I/O computes.
  std::vector<EndpointId> compute_hosts;
  std::vector<EndpointId> io_hosts;
  /// Sets of hosts that talk mostly among themselves.
  std::vector<std::vector<EndpointId>> jobs;
  /// What else they send, beside a little from all to all.
  TrafficMatrix traffic;
  /// The hosts whose shifts are tuned for, by rank. By default those that compute, by name.
  std::vector<EndpointId> ranks;
  /// A hint that these switches are the top of a tree.
  std::vector<SwitchId> roots;
  /// Equipment that routes between other hosts keep off wherever the rest of the fabric can carry them.
  Equipment avoid;
  /// Whether lanes may come with path SLs, or only by SL2VL.
  bool path_sls = true;
};

Solution route_auto(const Fabric& fabric, const AutoOptions& options, const Control& control = {});

}  // namespace ibweave::engines
