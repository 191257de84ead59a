// The engines that users can name. Every command, the library and the checks of options work from this one list.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "engines/engine.h"
#include "engines/request.h"

namespace ibweave::engines {

/// Sets of options. One that is given, but that no chosen engine reads, gets a warning.
enum class Reads : std::uint16_t {
  kNothing = 0,
  kSteering = 1 << 0,     ///< AutoOptions' effort, jobs, traffic, ranks and equipment to avoid, and RepairOptions
  kRoots = 1 << 1,        ///< -a
  kHostClasses = 1 << 2,  ///< -u and -G
  kPortChoice = 1 << 3,   ///< PortChoiceOptions
  kHopWeights = 1 << 4,   ///< -w
  kRanks = 1 << 5,        ///< -z and --explain
  kSwitchIds = 1 << 6,    ///< -m
  kFtreeOptions = 1 << 7,
  kLashOptions = 1 << 8,
};

constexpr Reads operator|(Reads a, Reads b) { return Reads(static_cast<unsigned>(a) | static_cast<unsigned>(b)); }

/// What an engine does with Request::previous.
enum class OldTables : std::uint8_t { kIgnored, kKeptWhereBest, kRepaired };

/// The traffic that its tables must carry safely. The verdict is for that.
enum class Promise : std::uint8_t { kBetweenHosts, kAllLids };

struct Engine {
  std::string_view name;
  EngineResult (*route)(const Fabric& fabric, const Request& request) = nullptr;
  Reads options = Reads::kNothing;
  OldTables old_tables = OldTables::kIgnored;
  Promise promise = Promise::kBetweenHosts;

  [[nodiscard]] bool reads(Reads some) const { return (options | some) == options; }
  bool operator==(const Engine&) const = default;
};

std::span<const Engine> all_engines();

/// The default, and the first of all.
inline const Engine& auto_engine() { return all_engines().front(); }

}  // namespace ibweave::engines
