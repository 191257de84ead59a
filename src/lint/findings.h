// Where the checks write what they find.
#pragma once

#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "lint/lint.h"

namespace ibweave::lint {

LintEnd end_at(const Fabric& fabric, PortId port);
/// None if the fabric does not have it.
PortId port_at(const Fabric& fabric, const LintEnd& end);

/// Those of the port's cable, or with `far` of one that is not there. None for no port.
std::vector<LintEnd> ends_of(const Fabric& fabric, PortId near, PortId far = {});

/// None if the node has no cable.
PortId first_cable(const Fabric& fabric, NodeId node);

/// "a, b and 5 more", from raw names.
std::string list_some(const std::vector<std::string>& names);

class Findings {
 public:
  void add(LintKind kind, Severity severity, LintCase found) { cases_[{severity, kind}].push_back(std::move(found)); }
  void withdraw(LintKind kind, const std::function<bool(const LintCase&)>& is_stale);
  /// Adds a switch that is known to be missing. It takes the place of any other that has left the same ports free, and
  /// of what was guessed about those ports.
  void add_missing_switch(Severity severity, LintCase found);

  void for_each(const std::function<void(Severity, const LintCase&)>& visit) const;

  /// Cases with one cause make one finding, and so do the others of a kind if they are more than a few.
  [[nodiscard]] std::vector<LintFinding> ranked(const Fabric& fabric) &&;

 private:
  std::map<std::pair<Severity, LintKind>, std::vector<LintCase>> cases_;
};

}  // namespace ibweave::lint
