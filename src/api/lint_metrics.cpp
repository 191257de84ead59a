#include <array>
#include <map>

#include <fmt/core.h>

#include "api/lint.h"

namespace ibweave::api {
namespace {

std::string label_value(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : printable(text)) quoted.append(c == '\\' || c == '"' ? "\\" : "").push_back(c);
  return quoted + '"';
}

/// By the labels, which the exporter refuses to see twice.
using Series = std::map<std::string, std::size_t>;

std::string gauge(std::string_view name, std::string_view help, const Series& series) {
  if (series.empty()) return "";
  std::string text = fmt::format("# HELP ibweave_{0} {1}\n# TYPE ibweave_{0} gauge\n", name, help);
  for (const auto& [labels, value] : series)
    text += fmt::format("ibweave_{}{} {}\n", name, labels.empty() ? "" : "{" + labels + "}", value);
  return text;
}

std::string labels_of_case(const lint::LintFinding& finding, const lint::LintCase& one) {
  std::string labels = fmt::format(R"(kind="{}",severity="{}")", key_of(finding.kind), to_string(finding.severity));
  const std::size_t ends =
      std::min<std::size_t>(one.ends.size(), finding.kind == lint::LintKind::kMissingSwitch ? 1 : 2);
  for (std::size_t i = 0; i < ends; ++i) {
    const lint::LintEnd& end = one.ends[i];
    labels += fmt::format(R"(,{0}node={1},{0}guid="{2}",{0}port={3})", i == 0 ? "" : "peer_", label_value(end.name),
                          end.guid == Guid{} ? "" : to_string(end.guid),
                          label_value(end.port == 0 ? end.label : std::to_string(end.port)));
  }
  return ends == 0 && !one.hosts.empty() ? labels + ",node=" + label_value(one.hosts.front()) : labels;
}

}  // namespace

std::string to_prometheus(const Fabric& fabric, const LintResult& result) {
  constexpr std::size_t kMostPlaces = 1000;  // each is a time series
  const auto by_kind = [](lint::LintKind kind) { return fmt::format(R"(kind="{}")", key_of(kind)); };
  Series findings;
  Series cases;
  Series places;
  for (const lint::Severity severity : lint::kSeverities)
    findings[fmt::format(R"(severity="{}")", to_string(severity))] = lint::count_findings(result.findings, severity);
  for (std::size_t kind = 0; kind < lint::kLintKinds; ++kind) cases[by_kind(static_cast<lint::LintKind>(kind))] = 0;
  for (const lint::LintFinding& finding : result.findings) {
    cases[by_kind(finding.kind)] += finding.cases.size();
    if (finding.severity == lint::Severity::kNote || finding.weight() == 0) continue;
    for (const lint::LintCase& one : finding.cases) {
      if (places.size() < kMostPlaces) places[labels_of_case(finding, one)] = 1;
    }
  }
  Series planned;
  const Json plan = result.plan ? plan_json(*result.plan) : Json::object();
  for (const auto& [state, count] : plan.items()) {
    if (state != "cables") planned[fmt::format(R"(state="{}")", state)] = count.get<std::size_t>();
  }
  return gauge("fabric_switches", "Switch chips in the fabric.", {{"", fabric.switches().size()}}) +
         gauge("fabric_hosts", "Cabled ports of hosts.", {{"", fabric.hosts().size()}}) +
         gauge("fabric_cables", "Links that are up.", {{"", fabric.cables().size()}}) +
         gauge("lint_findings", "Things to see to, by severity.", findings) +
         gauge("lint_cases", "Cables, nodes or ports with a finding, by kind.", cases) +
         gauge("lint_accepted", "Cases that the file of accepted findings leaves out.", {{"", result.accepted}}) +
         gauge("lint_case", "1 for each of the first 1000 errors and warnings, with its place.", places) +
         gauge("plan_cables", "Cables beside the cabling plan, by state.", planned);
}

}  // namespace ibweave::api
