// One HTML page with a fabric and its routings.
#pragma once

#include <string>

#include "api/counters.h"
#include "api/files.h"
#include "api/json.h"
#include "api/plans.h"
#include "report/page.h"

namespace ibweave::api {

struct ReportRequest {
  std::string title = "Fabric";
  TableSources tables;
  verify::Assumed assumed;
  PlanSources plans;
  CounterSources counters;
  std::string file;  ///< where to write, if anywhere

  /// Takes the title from the path of the fabric, if that has one.
  void name_after(const std::string& path);
};

/// write_report_page() makes the page of it.
struct ReportResult : report::ReportContent {
  std::string file;
};

ReportResult report(const Fabric& fabric, const ReportRequest& request, const Context& context = {});
Json to_json(const ReportResult& result);

}  // namespace ibweave::api
