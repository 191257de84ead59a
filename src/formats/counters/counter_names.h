// What the tools call each counter.
#pragma once

#include <optional>
#include <string_view>

#include "fabric/port_counters.h"

namespace ibweave::formats {

struct NamedCounter {
  Counter counter;
  CounterWidth width;  ///< kExtended if the name says so
};

/// For "PortXmitDiscards", "PortXmitDiscardsExt", "port_xmit_discard" and the like. Nothing for a counter that is not
/// used here.
std::optional<NamedCounter> counter_called(std::string_view name);

}  // namespace ibweave::formats
