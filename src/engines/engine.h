// An engine is a pure function from a Fabric and options to an EngineResult. Nothing that it returns is trusted.
#pragma once

#include <string>
#include <variant>

#include "support/notes.h"
#include "tables/routing.h"

namespace ibweave::engines {

struct Solution {
  Routing routing;
  Notes notes;
};

/// This engine cannot route this fabric.
struct Refusal {
  std::string reason;
};

using EngineResult = std::variant<Solution, Refusal>;

}  // namespace ibweave::engines
