#include "api/report.h"

#include <fmt/core.h>

#include "cli/arguments.h"

namespace ibweave::cli {
namespace {

void print_report_text(const api::ReportResult& result) {
  for (const report::RoutingSheet& sheet : result.routings) {
    print_field("Routing", fmt::format("{}: {}", printable(sheet.name), to_string(sheet.verdict())));
    print_some("", sheet.verification.premises.open_for(verify::Traffic::kBetweenHosts));
  }
  if (!result.plan.empty()) print_field("Plan", result.plan);
  print_field("Lint", lint::summarise(result.findings));
  print_field("Wrote", printable(result.file));
}

void declare_report(Command& program) {
  Command command = program.subcommand("report", "Draw a fabric and its routings on one HTML page that works offline",
                                       "ibweave report fabric.topo routes /var/log/opensm-lfts.dump -o report.html");
  const auto& source = declare_fabric(command);
  auto& request = command.make<api::ReportRequest>();
  command.positional("TABLES", request.tables.paths, 0, "Table files or folders, to show side by side");
  command.option("-o,--output", request.file, "FILE", "Write the page here; - for standard output");
  command.require("--output");
  const bool& json = command.json_flag();
  declare_request(command, request);
  command.on_run([&] {
    api::check_paths({.plans = request.plans, .counters = request.counters}, {source.path});
    api::refuse_to_overwrite(request.file, {source.path});
    request.counters.capture = api::CaptureFile(source.path);
    if (request.file == "-") request.file.clear();
    if (request.file.empty() && json) throw InputError("-o - and --json both want standard output", "give -o a file");
    request.name_after(source.path);
    const Fabric fabric = load_one_plane(source);
    const api::ReportResult result = api::report(fabric, request, console());
    request.file.empty() ? report::write_report_page(fabric, result, print) : show(json, result, print_report_text);
    return ExitCode::kFine;
  });
}

const Registration report_registration("report", declare_report);

}  // namespace
}  // namespace ibweave::cli
