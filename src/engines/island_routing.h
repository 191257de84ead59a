#pragma once

#include <string>
#include <vector>

#include "deadlock/escape_tree.h"

namespace ibweave::engines {

/// What comes with the tables of one connected graph. See Routing for the first two.
struct IslandRouting {
  std::vector<EndpointId> host_order;
  deadlock::EscapeTree escape_tree;
  /// How it was routed, and why that way.
  std::string method;
};

}  // namespace ibweave::engines
