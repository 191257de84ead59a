#include "api/lint.h"

#include <span>

namespace ibweave::api {
namespace {

Json lint_end_json(const lint::LintEnd& end) {
  return api::port_json(to_string(end.guid), end.port, end.name, end.label);
}

Json case_json(const lint::LintCase& one) {
  Json object = {{"ends", json_list(one.ends, lint_end_json)}};
  if (!one.other_ends.empty()) object["other_ends"] = json_list(one.other_ends, lint_end_json);
  return joined(std::move(object), {{"message", one.message}, {"fix", one.fix}});
}

Json finding_json(const lint::LintFinding& finding) {
  Json object = {{"kind", lint::key_of(finding.kind)}, {"severity", to_string(finding.severity)}};
  object.update(case_json(finding.cases.front()));
  object["more"] = json_list(std::span(finding.cases).subspan(1), case_json);
  return object;
}

}  // namespace

LintResult lint(const Fabric& fabric, const LintRequest& request, const Context& context) {
  context.control.checkpoint("linting", 0, 1);
  return {lint::lint(fabric, request.against)};
}

Json to_json(const LintResult& result) { return {{"findings", json_list(result.findings, finding_json)}}; }

}  // namespace ibweave::api
