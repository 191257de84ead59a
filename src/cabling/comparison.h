// A fabric beside its cabling plan. About O(cables).
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "cabling/plan.h"

namespace ibweave::cabling {

/// One end of a planned cable. The words are raw.
struct FoundEnd {
  PlannedEnd words;
  PortId port;  ///< none if the fabric lacks it
};

enum class DepartureKind : std::uint8_t {
  kMissing,
  kMoved,    ///< the cable in the first end leads elsewhere
  kSwapped,  ///< it leads to the second end of `other`, and that one's to its own second end
};

struct Departure {
  DepartureKind kind{};
  std::array<FoundEnd, 2> ends;
  PortId actual;  ///< where the first end leads
  std::array<PortId, 2> other;
  std::string origin;  ///< "file:line"
};

/// A switch, or a director's blade, that the plan has and the fabric does not.
struct AbsentSwitch {
  std::string name;           ///< raw
  std::vector<PortId> ports;  ///< of the switches that it should be cabled to
  std::vector<std::string> hosts;
  std::string origin;  ///< "file:line" of its first cable
};

/// A switch that is cabled as one of the plan, but has another name.
struct RenamedSwitch {
  std::string planned;  ///< raw
  SwitchId id;
};

struct Comparison {
  /// Cables of the plan. The last three make up the first.
  std::size_t planned = 0;
  std::size_t matched = 0;
  std::size_t missing = 0;
  std::size_t mismatched = 0;

  std::vector<Departure> departures;  ///< but for the cables of absent switches
  std::vector<AbsentSwitch> absent_switches;
  std::vector<RenamedSwitch> renamed_switches;
  /// Cables that no departure accounts for, by an end at a switch of the plan. Those of hosts count only if the plan
  /// has some, and likewise those between switches.
  std::vector<PortId> unplanned;
  IdVector<PortId, bool> is_planned;
};

/// `adapters` names the ports of a host, from port 1; by default port n is mlx5_(n-1) or HCA-n. Inactive cables count.
Comparison compare(const Fabric& captured, const Plan& plan, const std::vector<std::string>& adapters,
                   Warnings& warnings);

}  // namespace ibweave::cabling
