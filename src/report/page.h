// The report: one HTML page that needs no network. The files in page/ draw it from data that is built in.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/text/text_sink.h"
#include "lint/link_errors.h"
#include "lint/lint.h"
#include "report/routing_sheet.h"

namespace ibweave::report {

struct ReportContent {
  std::string title;
  std::string counts;
  std::vector<lint::LintFinding> findings;
  std::string plan;                                     ///< how the fabric compares with one, if there is one
  std::optional<std::vector<lint::LinkErrors>> errors;  ///< if there are counters
  analysis::Score model;                                ///< the links' loads under ideal adaptive routing
  std::string model_caveat;
  std::vector<RoutingSheet> routings;
};

void write_report_page(const Fabric& fabric, const ReportContent& content, const formats::TextSink& out);

}  // namespace ibweave::report
