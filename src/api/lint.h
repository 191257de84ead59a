// Dead switches, miscabling, slow links, errors and other departures from a fabric's design.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/context.h"
#include "api/counters.h"
#include "api/json.h"
#include "api/plans.h"
#include "lint/lint.h"

namespace ibweave::api {

struct LintRequest {
  const Fabric* against = nullptr;  ///< an earlier capture
  PlanSources plans;
  CounterSources counters;
  std::string hosts;         ///< a set: only what matters to these, and those of them that are not there
  std::string accept;        ///< the path of a file of findings to leave out
  std::string write_accept;  ///< where to write all findings as such a file
  lint::Severity fail_on = lint::Severity::kError;  ///< for the caller, with LintResult::reaches()
};

struct LintResult {
  std::vector<lint::LintFinding> findings;
  std::optional<cabling::Comparison> plan;
  std::optional<CounterHistory> counters;
  std::size_t accepted = 0;           ///< cases that were left out
  std::size_t accepted_but_gone = 0;  ///< lines of that file which match nothing now

  /// Whether there is a finding of this severity, or a worse one.
  [[nodiscard]] bool reaches(lint::Severity severity) const;
};

/// Throws InputError for paths that do not go together, or with those of the `fabrics`.
void check_paths(const LintRequest& request, const std::vector<std::string>& fabrics);

LintResult lint(const Fabric& fabric, const LintRequest& request = {}, const Context& context = {});
Json to_json(const LintResult& result);

/// In Prometheus' text format, for the node exporter's textfile collector.
std::string to_prometheus(const Fabric& fabric, const LintResult& result);

}  // namespace ibweave::api
