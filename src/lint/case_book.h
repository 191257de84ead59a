// Collects lint's cases, and names the parts of a fabric for them.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "fabric/describe.h"
#include "lint/lint.h"

namespace ibweave::lint {

class CaseBook {
 public:
  explicit CaseBook(const Fabric& fabric) : fabric_(fabric) {}

  [[nodiscard]] const Fabric& fabric() const { return fabric_; }

  [[nodiscard]] std::string name(NodeId node) const { return name_of(fabric_, node); }
  [[nodiscard]] std::string name(SwitchId id) const { return name_of(fabric_, id); }
  [[nodiscard]] std::string name(PortId port) const { return name_of(fabric_, port); }
  /// `"leaf3" port 7 to "spine0" port 3`.
  [[nodiscard]] std::string cable(PortId port) const;

  [[nodiscard]] std::vector<LintEnd> ends(PortId near, PortId far) const;
  /// Those of the port's cable; none for no port.
  [[nodiscard]] std::vector<LintEnd> ends(PortId port) const;
  /// None if the node has no cable.
  [[nodiscard]] PortId first_cable(NodeId node) const;

  void add(LintKind kind, Severity severity, LintCase found);
  void withdraw(LintKind kind, const std::function<bool(const LintCase&)>& is_stale);

  /// Grouped and ranked.
  [[nodiscard]] std::vector<LintFinding> findings() &&;

 private:
  const Fabric& fabric_;
  std::map<std::pair<Severity, LintKind>, std::vector<LintCase>> cases_;
};

}  // namespace ibweave::lint
