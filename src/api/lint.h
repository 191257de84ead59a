// Miscabling, slow links and other departures from a fabric's design.
#pragma once

#include <vector>

#include "api/context.h"
#include "api/json.h"
#include "lint/lint.h"

namespace ibweave::api {

struct LintRequest {
  const Fabric* against = nullptr;  ///< an earlier capture
};

struct LintResult {
  std::vector<lint::LintFinding> findings;

  [[nodiscard]] bool has_errors() const { return lint::count_cases(findings, lint::Severity::kError) > 0; }
};

LintResult lint(const Fabric& fabric, const LintRequest& request = {}, const Context& context = {});
Json to_json(const LintResult& result);

}  // namespace ibweave::api
