// Ready-made stages for a fat tree whose tables spread destinations evenly: there, no shift has a clash.
#pragma once

#include <vector>

#include "linktest/flow_census.h"

namespace ibweave::linktest {

/// On other fabrics and tables, these flows may clash or fail to arrive.
struct TreeShifts {
  /// Each pod sends to the next, leaf by leaf. On a full tree that covers every link.
  std::vector<Flow> cover;
  /// Each pod sends to the next but one, which parts the way up from the way down. Then one shift turns at each lower
  /// level, which parts the links below it from those above.
  std::vector<std::vector<Flow>> separate;
};

TreeShifts tree_shifts(const FlowCensus& census);

}  // namespace ibweave::linktest
