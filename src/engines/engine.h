// An engine is a pure function from a Fabric and options to an EngineResult. Nothing that it returns is trusted.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "tables/routing.h"

namespace ibweave {

struct Solution {
  Routing routing;
  /// Sentences for the summary: which method ran and why, and anything that it could not honour.
  std::vector<std::string> notes;
  /// Those of the notes that tell of nothing unusual, and that a log can do without.
  std::vector<std::string> routine_notes;
};

/// This engine cannot route this fabric.
struct Refusal {
  std::string reason;
};

using EngineResult = std::variant<Solution, Refusal>;

}  // namespace ibweave
