// Finds the ends of a plan's cables in a fabric.
#pragma once

#include <array>
#include <vector>

#include "cabling/comparison.h"
#include "cabling/panel.h"

namespace ibweave::cabling {

struct LocatedCable {
  const PlannedCable* row = nullptr;
  std::array<PortId, 2> ports;  ///< sockets; none for an end that the fabric lacks
};

struct LocatedPlan {
  std::vector<LocatedCable> cables;  ///< each once, in the order of the plan
  std::vector<RenamedSwitch> renamed_switches;
};

/// Where a name could mean several ports, the cables decide. Switches that go by other names are added to `panel`.
LocatedPlan locate(const Fabric& fabric, const Plan& plan, Panel& panel, Warnings& warnings);

}  // namespace ibweave::cabling
