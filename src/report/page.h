// The report: one HTML page that needs no network. The files in page/ draw it from data that is built in.
#pragma once

#include <string>
#include <vector>

#include "formats/text/text_sink.h"
#include "lint/lint.h"
#include "report/routing_sheet.h"

namespace ibweave::report {

struct ReportContent {
  std::string title;
  std::string counts;
  std::vector<lint::LintFinding> findings;
  std::vector<RoutingSheet> routings;
};

void write_report_page(const Fabric& fabric, const ReportContent& content, const formats::TextSink& out);

}  // namespace ibweave::report
