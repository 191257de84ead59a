#include "api/report.h"

#include "api/lint.h"
#include "api/words.h"

namespace ibweave::api {

ReportResult report(const Fabric& fabric, const ReportRequest& request, const Context& context) {
  require_one_plane(fabric);
  ReportResult result{{request.title, describe_counts(fabric), lint(fabric, {}, context).findings}, request.file};
  for (const std::string& name : request.tables) {
    const Routing routing = load_routing(fabric, {.tables = name, .with_groups = !request.assumed.is_static}, context);
    report::RoutingSheet& sheet = result.routings.emplace_back(report::make_routing_sheet(
        fabric, name, routing, request.tables.size(), {.assumed = request.assumed, .control = context.control}));
    for (const verify::MulticastFault& fault : sheet.verification.multicast_faults)
      sheet.remarks.push_back(describe(fabric, fault));
    for (const verify::Fault& fault : sheet.verification.of(verify::Traffic::kBetweenHosts).faults)
      sheet.remarks.push_back(describe(fabric, fault));
    if (sheet.packed_tables.empty())
      context.warn(name + ": these tables are too large for the page, so it shows no paths for them");
  }
  if (!request.file.empty())
    write_file(request.file, [&](const formats::TextSink& out) { report::write_report_page(fabric, result, out); });
  return result;
}

Json to_json(const ReportResult& result) {
  const auto sheet_json = [](const report::RoutingSheet& sheet) {
    return joined({{"name", sheet.name}, {"verdict", to_string(sheet.verdict())}},
                  premises_json(sheet.verification.premises));
  };
  return {{"file", result.file},
          {"routings", json_list(result.routings, sheet_json)},
          {"lint_errors", lint::count_findings(result.findings, lint::Severity::kError)},
          {"lint_warnings", lint::count_findings(result.findings, lint::Severity::kWarning)}};
}

}  // namespace ibweave::api
