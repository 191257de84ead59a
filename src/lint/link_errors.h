// Judges cables by their error counters.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fabric/port_counters.h"

namespace ibweave::lint {

/// In rising order of concern.
enum class ErrorTrend : std::uint8_t {
  kHarmless,  ///< few, or stopped, or of a kind that healthy fabrics have
  kMany,      ///< and nothing shows whether they still grow
  kGrowing,
};

struct LinkErrors {
  PortId port;  ///< the end with the worst. It has no cable if its link is down now
  ErrorTrend trend{};
  /// The worst count, or its growth, in multiples of what a healthy link may collect over its life.
  double weight = 0;
  bool is_physical = false;  ///< the worst blames the cable, and not the traffic or the routes
  /// "SymbolErrorCounter is saturated, PortRcvErrors grew by 77 to 912,345"; safe to print.
  std::string text;
};

/// Whether a host's link may go down once or twice without a fault.
enum class Reboots : std::uint8_t { kExpected, kNone };

/// One for each cable with errors that are worth a word, by rising port.
std::vector<LinkErrors> find_link_errors(const Fabric& fabric, const CounterHistory& counters,
                                         Reboots reboots = Reboots::kExpected);

}  // namespace ibweave::lint
