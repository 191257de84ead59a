// Port counters, as `lint` and `diagnose` take them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/context.h"
#include "api/files.h"
#include "fabric/port_counters.h"

namespace ibweave::api {

struct CounterSources {
  std::vector<std::string> now;
  std::vector<std::string> before;
  std::optional<std::size_t> seconds;  ///< between the two
  /// The file that the fabric came from. If it has counters, they serve where `now` is empty.
  std::string fabric_path;
};

/// Nothing if there are none.
std::optional<CounterHistory> load_counters(const Fabric& fabric, const CounterSources& sources,
                                            const Context& context = {});

}  // namespace ibweave::api
