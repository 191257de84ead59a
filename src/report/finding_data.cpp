#include "report/finding_data.h"

#include <array>
#include <span>

namespace ibweave::report {
namespace {

/// The ends that are at switches. An adapter alone is marked where it is plugged in.
PageJson mark_at(const Fabric& fabric, std::span<const lint::LintEnd> ends) {
  PageJson mark = PageJson::array();
  for (const lint::LintEnd& end : ends) {
    if (const SwitchId id = fabric.as_switch(fabric.find_node(end.guid)); id.valid())
      mark.push_back({id.index(), end.port});
  }
  for (const lint::LintEnd& end : ends) {
    const PortId port = fabric.find_port(end.guid, PortNumber(end.port));
    if (!mark.empty() || !port.valid() || !fabric.peer_switch(port).valid()) continue;
    mark.push_back({fabric.peer_switch(port).index(), fabric.port(fabric.port(port).peer).number.index()});
  }
  return mark;
}

PageJson marks_of(const Fabric& fabric, lint::LintKind kind, const lint::LintCase& one) {
  PageJson marks = PageJson::array();
  const auto add = [&](std::span<const lint::LintEnd> ends) {
    if (PageJson mark = mark_at(fabric, ends); !mark.empty()) marks.push_back(std::move(mark));
  };
  for (const std::vector<lint::LintEnd>* const ends : {&one.ends, &one.other_ends}) {
    if (one.is_of_node && !ends->empty()) {
      add(std::array{lint::LintEnd{.guid = ends->front().guid}});
    } else if (kind != lint::LintKind::kMissingSwitch && ends->size() <= 2) {
      add(*ends);
    } else {
      for (const lint::LintEnd& end : *ends) add({&end, 1});
    }
  }
  return marks;
}

/// A cause stands as one case, with the marks of all its own.
PageJson cases_of(const Fabric& fabric, const lint::LintFinding& finding) {
  PageJson cases = PageJson::array();
  if (finding.cause) cases.push_back({{"message", finding.cause->message}, {"fix", finding.cause->fix}});
  for (const lint::LintCase& one : finding.cases) {
    if (!finding.cause) {
      const std::string row = one.planned_at.empty() ? "" : " (" + one.planned_at + ")";
      cases.push_back({{"message", one.message + row}, {"fix", one.fix}});
    }
    PageJson& marks = cases.back().emplace("marks", PageJson::array()).first.value();
    for (PageJson& mark : marks_of(fabric, finding.kind, one)) marks.push_back(std::move(mark));
  }
  return cases;
}

bool departs_from_plan(lint::LintKind kind) {
  return kind == lint::LintKind::kPlanMismatch || kind == lint::LintKind::kPlanMissing ||
         kind == lint::LintKind::kUnplanned;
}

}  // namespace

PageJson finding_list(const Fabric& fabric, const std::vector<lint::LintFinding>& findings) {
  constexpr std::size_t kMostInWords = 300;  // the rest are only marked
  PageJson list = PageJson::array();
  const lint::LintFinding* last = nullptr;
  for (const lint::LintFinding& finding : findings) {
    if (finding.weight() == 0) continue;
    if (last == nullptr || last->kind != finding.kind || last->severity != finding.severity) {
      list.push_back({{"kind", to_string(finding.kind)},
                      {"severity", to_string(finding.severity)},
                      {"ofPlan", departs_from_plan(finding.kind)},
                      {"cases", PageJson::array()}});
    }
    last = &finding;
    PageJson& cases = list.back().at("cases");
    for (PageJson& one : cases_of(fabric, finding))
      cases.push_back(cases.size() < kMostInWords ? std::move(one) : PageJson{{"marks", std::move(one.at("marks"))}});
  }
  return list;
}

PageJson error_list(const Fabric& fabric, const std::vector<lint::LinkErrors>& errors) {
  PageJson list = PageJson::array();
  for (const lint::LinkErrors& one : errors) {
    const PortId end = fabric.switch_at(one.port).valid() ? one.port : fabric.port(one.port).peer;
    if (!end.valid() || !fabric.switch_at(end).valid()) continue;
    list.push_back(
        {fabric.switch_at(end).index(), fabric.port(end).number.index(), static_cast<int>(one.trend), one.text});
  }
  return list;
}

}  // namespace ibweave::report
