// All that an engine may be told, besides the fabric.
#pragma once

#include <span>

#include "engines/classic/options.h"
#include "engines/multicast/group.h"
#include "engines/repair/repair.h"

namespace ibweave::engines {

struct Request {
  const AutoOptions& auto_options;
  const RepairOptions& repair;
  const ClassicOptions& classic_options;
  /// The engine builds a tree for each, or refuses.
  std::span<const MulticastGroup> groups;
  /// Old tables, indexed by the fabric at hand; or null.
  const Routing* previous;
  const Control& control;
};

}  // namespace ibweave::engines
