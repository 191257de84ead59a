#include "api/lint.h"

#include <span>

#include "api/sets.h"
#include "lint/accepted.h"
#include "lint/host_scope.h"

namespace ibweave::api {
namespace {

Json lint_end_json(const lint::LintEnd& end) {
  Json object = api::port_json(to_string(end.guid), end.port, end.name, end.label);
  if (end.guid == Guid{}) object["guid"] = object["port"] = nullptr;
  return object;
}

Json case_json(const lint::LintCase& one) {
  Json object = {{"ends", json_list(one.ends, lint_end_json)}};
  if (!one.other_ends.empty()) object["other_ends"] = json_list(one.other_ends, lint_end_json);
  if (!one.hosts.empty()) object["hosts"] = one.hosts;
  if (!one.planned_at.empty()) object["planned_at"] = one.planned_at;
  return joined(std::move(object), {{"message", one.message}, {"fix", one.fix}});
}

Json finding_json(const lint::LintFinding& finding) {
  Json object = {{"kind", lint::key_of(finding.kind)}, {"severity", to_string(finding.severity)}};
  object.update(case_json(finding.cases.front()));
  if (const std::optional<lint::LintCause>& cause = finding.cause)
    object["cause"] = {{"kind", lint::key_of(cause->kind)}, {"message", cause->message}, {"fix", cause->fix}};
  object["more"] = json_list(std::span(finding.cases).subspan(1), case_json);
  return object;
}

Json totals_json(const LintResult& result) {
  Json cases = Json::object();
  for (const lint::LintFinding& finding : result.findings) {
    const std::string kind(lint::key_of(finding.kind));
    cases[kind] = cases.value(kind, std::size_t{0}) + finding.cases.size();
  }
  return {{"errors", lint::count_findings(result.findings, lint::Severity::kError)},
          {"warnings", lint::count_findings(result.findings, lint::Severity::kWarning)},
          {"notes", lint::count_findings(result.findings, lint::Severity::kNote)},
          {"cases", std::move(cases)},
          {"accepted", result.accepted},
          {"accepted_but_gone", result.accepted_but_gone}};
}

lint::Accepted load_accepted(const std::string& path) {
  if (path.empty()) return {};
  formats::LineScanner scanner(path);
  return lint::read_accepted(scanner);
}

}  // namespace

bool LintResult::reaches(lint::Severity severity) const {
  return std::ranges::any_of(findings, [&](const lint::LintFinding& one) { return one.severity <= severity; });
}

void check_paths(const LintRequest& request, const std::vector<std::string>& fabrics) {
  const PlanSources& plans = request.plans;
  std::vector<std::string> inputs = {request.accept};
  for (const auto* const more : {&fabrics, &plans.paths, &request.counters.now, &request.counters.before})
    inputs.insert(inputs.end(), more->begin(), more->end());
  refuse_shared_standard_input(inputs);
  if (plans.paths.empty() && !(plans.columns + plans.adapters).empty())
    throw InputError("--plan-columns and --plan-adapters say how to read a plan", "give one with --plan");
  if (request.write_accept == "-") throw InputError("--write-accept needs a file", "give a path");
  refuse_to_overwrite(request.write_accept, {inputs.begin() + 1, inputs.end()});
}

LintResult lint(const Fabric& fabric, const LintRequest& request, const Context& context) {
  context.control.checkpoint("linting", 0, 1);
  const lint::Accepted accepted = load_accepted(request.accept);
  const ExpectedHosts hosts = request.hosts.empty() ? ExpectedHosts() : expected_hosts_of(fabric, request.hosts);
  LintResult result{.counters = load_counters(fabric, request.counters, context)};
  if (!request.plans.paths.empty()) result.plan = compare_with_plans(fabric, request.plans, context);
  result.findings = lint::lint(fabric, {request.against, result.plan ? &*result.plan : nullptr,
                                        result.counters ? &*result.counters : nullptr, hosts.absent});
  std::optional<std::size_t> gone_from_whole;  // a case that --hosts leaves out is not gone
  if (!request.hosts.empty()) {
    if (!accepted.empty()) gone_from_whole = lint::sift(fabric, result.findings, accepted).gone;
    result.findings = lint::keep_those_of_hosts(fabric, result.findings, hosts.present, hosts.absent);
  }
  if (!request.write_accept.empty())
    write_file(request.write_accept,
               [&](const formats::TextSink& out) { lint::write_accepted(fabric, result.findings, out); });
  if (accepted.empty()) return result;
  lint::Sifted sifted = lint::sift(fabric, result.findings, accepted);
  result.findings = std::move(sifted.findings);
  result.accepted = sifted.accepted;
  result.accepted_but_gone = gone_from_whole.value_or(sifted.gone);
  return result;
}

Json to_json(const LintResult& result) {
  Json object = {{"findings", json_list(result.findings, finding_json)}, {"totals", totals_json(result)}};
  if (result.plan) object["plan"] = plan_json(*result.plan);
  return object;
}

}  // namespace ibweave::api
