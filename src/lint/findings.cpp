#include "lint/findings.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "lint/causes.h"
#include "support/text.h"

namespace ibweave::lint {

LintEnd end_at(const Fabric& fabric, PortId port) {
  const Node& node = fabric.node(fabric.port(port).node);
  return {node.guid, fabric.port(port).number.index(), node.description, std::string(fabric.label(port))};
}

PortId port_at(const Fabric& fabric, const LintEnd& end) {
  return end.port == 0 || end.port > kMaxPorts ? PortId() : fabric.find_port(end.guid, PortNumber(end.port));
}

std::vector<LintEnd> ends_of(const Fabric& fabric, PortId near, PortId far) {
  if (!near.valid()) return {};
  return {end_at(fabric, near), end_at(fabric, far.valid() ? far : fabric.port(near).peer)};
}

std::string list_some(const std::vector<std::string>& names) {
  constexpr std::size_t kMostListed = 3;
  std::vector<std::string> listed;
  for (std::size_t i = 0; i < std::min(names.size(), kMostListed); ++i)
    listed.push_back('"' + printable(names[i]) + '"');
  return join(listed, ", ") +
         (names.size() > kMostListed ? fmt::format(" and {} more", with_commas(names.size() - kMostListed)) : "");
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

void Findings::for_each(const std::function<void(Severity, const LintCase&)>& visit) const {
  for (const auto& [key, cases] : cases_) {
    for (const LintCase& one : cases) visit(key.first, one);
  }
}

void Findings::add_missing_switch(Severity severity, LintCase found) {
  std::set<std::pair<Guid, std::size_t>> ports;
  for (const LintEnd& end : found.ends) ports.emplace(end.guid, end.port);
  const auto is_at_these_ports = [&](const LintCase& other) {
    return std::ranges::any_of(other.ends, [&](const LintEnd& end) { return ports.contains({end.guid, end.port}); });
  };
  for (auto& [key, cases] : cases_) {
    if (key.second != LintKind::kMissingSwitch && key.second != LintKind::kMissingCable) continue;
    if (std::erase_if(cases, is_at_these_ports) > 0 && key.second == LintKind::kMissingSwitch)
      severity = std::min(severity, key.first);
  }
  add(LintKind::kMissingSwitch, severity, std::move(found));
}

std::vector<LintFinding> Findings::ranked(const Fabric& fabric) && {
  constexpr std::size_t kMostUngrouped = 3;
  std::vector<LintFinding> found;
  for (auto& [key, cases] : cases_) {
    const auto [severity, kind] = key;
    std::ranges::stable_sort(cases, [](const LintCase& a, const LintCase& b) {
      return a.harm != b.harm ? a.harm > b.harm : a.message < b.message;
    });
    std::vector<LintFinding> own = take_common_causes(fabric, kind, severity, cases);
    if (cases.size() > kMostUngrouped && (kind != LintKind::kMissingSwitch || severity == Severity::kNote)) {
      own.push_back({kind, severity, std::move(cases)});
    } else {
      for (const LintCase& one : cases) own.push_back({kind, severity, {one}});
    }
    std::ranges::stable_sort(own, std::greater(), [](const LintFinding& one) { return one.cases.front().harm; });
    std::ranges::move(own, std::back_inserter(found));
  }
  std::stable_partition(found.begin(), found.end(), [](const LintFinding& one) {
    return one.kind == LintKind::kMissingSwitch && one.severity != Severity::kNote;
  });
  return found;
}

std::vector<LintFinding> keep_cases(const Fabric& fabric, const std::vector<LintFinding>& findings,
                                    const CaseFilter& keep) {
  Findings kept;
  std::set<std::string> switches_left_out;
  for (const LintFinding& finding : findings) {
    for (const LintCase& one : finding.cases) {
      if (keep(finding, one) && !switches_left_out.contains(one.went_with)) {
        kept.add(finding.kind, finding.severity, one);
      } else if (finding.kind == LintKind::kMissingSwitch) {
        switches_left_out.insert(one.message);
      }
    }
  }
  return std::move(kept).ranked(fabric);
}

}  // namespace ibweave::lint
