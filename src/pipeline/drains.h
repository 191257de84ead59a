// What equipment an update leaves without routes between hosts, so that it can be powered off.
#pragma once

#include <string>
#include <vector>

#include "fabric/builder.h"
#include "tables/routing.h"

namespace ibweave::pipeline {

struct Drained {
  std::vector<std::string> chassis;  ///< by name, in raw text from the fabric
  std::vector<SwitchId> switches;    ///< outside those
  std::vector<PortId> cables;        ///< between other switches

  [[nodiscard]] bool empty() const { return chassis.empty() && switches.empty() && cables.empty(); }
};

/// The cables that some route between hosts and routers takes, to any of their LIDs.
Equipment cables_in_use(const Fabric& fabric, const ForwardingTables& tables);

/// Of the cables in `candidates`, and those of its switches. What one of `trees` crosses is not drained.
Drained find_drained(const Fabric& fabric, const Equipment& candidates, const ForwardingTables& tables,
                     std::span<const MulticastTree> trees = {});

/// ""spine7": no host route is left; safe to power off", for each.
std::vector<std::string> describe(const Fabric& fabric, const Drained& drained);

}  // namespace ibweave::pipeline
