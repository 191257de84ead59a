#include <filesystem>

#include <fmt/core.h>

#include "cli/fabric_argument.h"
#include "cli/fabric_text.h"
#include "cli/fault_text.h"
#include "cli/json.h"
#include "cli/premise_text.h"
#include "cli/tables_argument.h"
#include "formats/output/file_set.h"
#include "report/page.h"
#include "support/text.h"

namespace ibweave::cli {
namespace {

struct ReportArguments {
  FabricArgument fabric;
  std::vector<std::string> tables;
  std::string output;
  AssumeArgument assume;
  bool json = false;
};

report::RoutingSheet read_sheet(const Fabric& fabric, const std::string& path, const ReportArguments& arguments) {
  report::RoutingSheet sheet = report::make_routing_sheet(fabric, path, load_routing(fabric, path),
                                                          arguments.tables.size(), arguments.assume.verify_options());
  for (const verify::MulticastFault& fault : sheet.verification.multicast_faults)
    sheet.remarks.push_back(describe(fabric, fault));
  for (const verify::Fault& fault : sheet.verification.of(verify::Traffic::kBetweenHosts).faults)
    sheet.remarks.push_back(describe(fabric, fault));
  if (sheet.packed_tables.empty())
    warn(path + ": these tables are too large for the page, so it shows no paths for them");
  return sheet;
}

void print_report_summary(const ReportArguments& arguments, const report::ReportContent& content) {
  if (!arguments.json) {
    for (const report::RoutingSheet& sheet : content.routings) {
      print_field("Routing", fmt::format("{}: {}", printable(sheet.name), to_string(sheet.verdict)));
      print_some("", sheet.verification.premises.open_for(verify::Traffic::kBetweenHosts));
    }
    print_field("Lint", lint::summarise(content.findings));
    print_field("Wrote", printable(arguments.output));
    return;
  }
  Json routings = Json::array();
  for (const report::RoutingSheet& sheet : content.routings) {
    routings.push_back({{"name", sheet.name}, {"verdict", to_string(sheet.verdict)}});
    routings.back().update(premises_json(sheet.verification.premises, verify::Traffic::kBetweenHosts));
  }
  print_json({{"file", arguments.output},
              {"routings", routings},
              {"lint_errors", lint::count_cases(content.findings, lint::Severity::kError)},
              {"lint_warnings", lint::count_cases(content.findings, lint::Severity::kWarning)}});
}

ExitCode run_report(const ReportArguments& arguments) {
  const bool to_standard_output = arguments.output == "-";
  if (to_standard_output && arguments.json)
    throw InputError("-o - and --json both want standard output", "give -o a file");
  const Fabric fabric = arguments.fabric.load();
  const std::string& path = arguments.fabric.path();
  report::ReportContent content{.title = path == "-" ? "Fabric" : std::filesystem::path(path).filename().string(),
                                .counts = describe_counts(fabric),
                                .findings = lint::lint(fabric)};
  for (const std::string& tables : arguments.tables) content.routings.push_back(read_sheet(fabric, tables, arguments));
  if (to_standard_output) {
    report::write_report_page(fabric, content, print);
    return ExitCode::kFine;
  }
  formats::FileSet files;
  files.write(arguments.output, [&](const formats::TextSink& out) { report::write_report_page(fabric, content, out); });
  files.commit();
  print_report_summary(arguments, content);
  return ExitCode::kFine;
}

void declare_report(Command& program) {
  Command command = program.subcommand("report", "Draw a fabric and its routings on one HTML page that works offline",
                                       "ibweave report fabric.topo routes /var/log/opensm-lfts.dump -o report.html");
  auto& arguments = command.make<ReportArguments>();
  arguments.fabric.declare(command);
  command.positional("TABLES", arguments.tables, 0, "Table files or folders, to show side by side");
  command.option("-o,--output", arguments.output, "FILE", "Write the page here; - for standard output");
  command.require("--output");
  arguments.assume.declare(command);
  command.json_flag(arguments.json);
  command.on_run([&arguments] { return run_report(arguments); });
}

const Registration report_registration("report", declare_report);

}  // namespace
}  // namespace ibweave::cli
