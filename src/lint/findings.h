// Where the checks write what they find.
#pragma once

#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "lint/lint.h"

namespace ibweave::lint {

/// Those of the port's cable, or with `far` of one that is not there. None for no port.
std::vector<LintEnd> ends_of(const Fabric& fabric, PortId near, PortId far = {});

/// None if the node has no cable.
PortId first_cable(const Fabric& fabric, NodeId node);

class Findings {
 public:
  void add(LintKind kind, Severity severity, LintCase found) { cases_[{severity, kind}].push_back(std::move(found)); }
  void withdraw(LintKind kind, const std::function<bool(const LintCase&)>& is_stale);

  /// A kind with more than a few cases makes one finding.
  [[nodiscard]] std::vector<LintFinding> ranked() &&;

 private:
  std::map<std::pair<Severity, LintKind>, std::vector<LintCase>> cases_;
};

}  // namespace ibweave::lint
