#include "lint/case_book.h"

#include <algorithm>

namespace ibweave::lint {

std::string CaseBook::cable(PortId port) const { return name(port) + " to " + name(fabric_.port(port).peer); }

std::vector<LintEnd> CaseBook::ends(PortId near, PortId far) const {
  std::vector<LintEnd> both;
  for (const PortId id : {near, far}) {
    if (!id.valid()) return {};
    const Node& node = fabric_.node(fabric_.port(id).node);
    both.push_back({node.guid, fabric_.port(id).number.index(), node.description, std::string(fabric_.label(id))});
  }
  return both;
}

std::vector<LintEnd> CaseBook::ends(PortId port) const {
  return ends(port, port.valid() ? fabric_.port(port).peer : PortId());
}

PortId CaseBook::first_cable(NodeId node) const {
  for (const PortId id : fabric_.ports(node)) {
    if (fabric_.port(id).peer.valid()) return id;
  }
  return {};
}

void CaseBook::add(LintKind kind, Severity severity, LintCase found) {
  cases_[{severity, kind}].push_back(std::move(found));
}

void CaseBook::withdraw(LintKind kind, const std::function<bool(const LintCase&)>& is_stale) {
  for (auto& [key, cases] : cases_) {
    if (key.second == kind) std::erase_if(cases, is_stale);
  }
}

std::vector<LintFinding> CaseBook::findings() && {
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
