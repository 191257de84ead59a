// An engine is a pure function from a Fabric and options to an EngineResult. Nothing that it returns is trusted.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "engines/repair/lag.h"
#include "support/notes.h"
#include "tables/routing.h"

namespace ibweave::engines {

struct Solution {
  Routing routing;
  Notes notes;
  /// Of a repair that has had reason to measure it, or that has ended in fresh routes.
  std::optional<Lag> lag;
};

/// This engine cannot route this fabric.
struct Refusal {
  std::string reason;
};

using EngineResult = std::variant<Solution, Refusal>;

}  // namespace ibweave::engines
