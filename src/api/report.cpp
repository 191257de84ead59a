#include "api/report.h"

#include <filesystem>

#include "analysis/score/even_spreading.h"
#include "api/lint.h"
#include "api/words.h"

namespace ibweave::api {
namespace {

report::RoutingSheet sheet_of(const Fabric& fabric, const std::string& name, const Routing& routing,
                              const ReportRequest& request, const Context& context) {
  report::RoutingSheet sheet = report::make_routing_sheet(fabric, name, routing, request.tables.size(),
                                                          {.assumed = request.assumed, .control = context.control});
  for (const verify::MulticastFault& fault : sheet.verification.multicast_faults)
    sheet.remarks.push_back(describe(fabric, fault));
  for (const verify::Fault& fault : sheet.verification.of(verify::Traffic::kBetweenHosts).faults)
    sheet.remarks.push_back(describe(fabric, fault));
  if (const std::uint64_t lost = sheet.score.lengths.lost_pairs; lost > 0) {
    sheet.caveat = describe_lost_pairs(lost);
    context.warn(name + ": " + sheet.caveat);
  }
  if (sheet.routes.lids.size() < lids_in_use(fabric).size()) {
    context.warn(name + ": these tables are too large for the page, so it shows " +
                 (sheet.routes.lids.empty() ? "no paths for them" : "only the paths to each host's first LID"));
  }
  return sheet;
}

}  // namespace

void ReportRequest::name_after(const std::string& path) {
  if (!path.empty() && path != "-") title = std::filesystem::path(path).filename();
}

ReportResult report(const Fabric& fabric, const ReportRequest& request, const Context& context) {
  require_one_plane(fabric);
  LintResult found = lint(fabric, {.plans = request.plans, .counters = request.counters}, context);
  ReportResult result{{request.title, describe_counts(fabric), std::move(found.findings)}, request.file};
  if (found.plan) result.plan = describe_plan(*found.plan);
  if (found.counters) result.errors = lint::find_link_errors(fabric, *found.counters);
  request.tables.for_each(fabric, request.assumed, context, [&](const std::string& name, const Routing& routing) {
    result.routings.push_back(sheet_of(fabric, name, routing, request, context));
  });
  const analysis::EvenSpreading model = analysis::spread_evenly(fabric);
  result.model = analysis::spread_loads(*model.routes);
  if (model.pairs_off_rule > 0) result.model_caveat = describe_off_rule(model.pairs_off_rule);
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
