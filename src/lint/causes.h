// Finds the cables that fail together: those of a missing switch, a director's slot, one switch or one module.
#pragma once

#include <vector>

#include "lint/lint.h"

namespace ibweave::lint {

/// Moves the cases that share a cause out of `cases`, into a finding for each cause. Their order stays.
std::vector<LintFinding> take_common_causes(const Fabric& fabric, LintKind kind, Severity severity,
                                            std::vector<LintCase>& cases);

}  // namespace ibweave::lint
