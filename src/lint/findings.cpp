#include "lint/findings.h"

#include <algorithm>

namespace ibweave::lint {

std::vector<LintEnd> ends_of(const Fabric& fabric, PortId near, PortId far) {
  if (!near.valid()) return {};
  const auto end_at = [&](PortId id) {
    const Node& node = fabric.node(fabric.port(id).node);
    return LintEnd{node.guid, fabric.port(id).number.index(), node.description, std::string(fabric.label(id))};
  };
  return {end_at(near), end_at(far.valid() ? far : fabric.port(near).peer)};
}

PortId first_cable(const Fabric& fabric, NodeId node) {
  for (const PortId id : fabric.ports(node)) {
    if (fabric.port(id).peer.valid()) return id;
  }
  return {};
}

void Findings::withdraw(LintKind kind, const std::function<bool(const LintCase&)>& is_stale) {
  for (auto& [key, cases] : cases_) {
    if (key.second == kind) std::erase_if(cases, is_stale);
  }
}

std::vector<LintFinding> Findings::ranked() && {
  constexpr std::size_t kMostUngrouped = 3;
  std::vector<LintFinding> found;
  for (auto& [key, cases] : cases_) {
    const auto [severity, kind] = key;
    std::ranges::stable_sort(cases, [](const LintCase& a, const LintCase& b) {
      return a.harm != b.harm ? a.harm > b.harm : a.message < b.message;
    });
    if (cases.size() > kMostUngrouped) {
      found.push_back({kind, severity, std::move(cases)});
    } else {
      for (const LintCase& one : cases) found.push_back({kind, severity, {one}});
    }
  }
  return found;
}

}  // namespace ibweave::lint
