#include "lint/lint.h"

#include <algorithm>

#include <fmt/core.h>

#include "cli/command.h"
#include "cli/fabric_argument.h"
#include "cli/fabric_text.h"
#include "cli/json.h"
#include "cli/with_warnings.h"
#include "support/text.h"

namespace ibweave::cli {
namespace {

struct LintArguments {
  FabricArgument fabric;
  std::string against;
  bool all = false;
  bool json = false;
};

Json lint_ends_json(const std::vector<lint::LintEnd>& ends) {
  Json list = Json::array();
  for (const lint::LintEnd& end : ends) {
    list.push_back({{"guid", to_string(end.guid)}, {"port", end.port}, {"name", end.name}});
    if (!end.label.empty()) list.back()["label"] = end.label;
  }
  return list;
}

Json case_json(const lint::LintCase& one) {
  Json object = {{"ends", lint_ends_json(one.ends)}};
  if (!one.other_ends.empty()) object["other_ends"] = lint_ends_json(one.other_ends);
  object["message"] = one.message;
  object["fix"] = one.fix;
  return object;
}

void print_findings_object(const std::vector<lint::LintFinding>& findings) {
  Json list = Json::array();
  for (const lint::LintFinding& finding : findings) {
    Json object = {{"kind", lint::key_of(finding.kind)}, {"severity", to_string(finding.severity)}};
    object.update(case_json(finding.cases.front()));
    object["more"] = Json::array();
    for (std::size_t i = 1; i < finding.cases.size(); ++i) object["more"].push_back(case_json(finding.cases[i]));
    list.push_back(std::move(object));
  }
  print_json({{"findings", list}});
}

void print_finding(const lint::LintFinding& finding, bool all) {
  constexpr std::size_t kMostCases = 4;
  const std::vector<lint::LintCase>& cases = finding.cases;
  const std::size_t shown = all || cases.size() <= kMostCases + 1 ? cases.size() : kMostCases;
  print_line();
  print_field(to_string(finding.severity), fmt::format("{}{}", to_string(finding.kind),
                                                       cases.size() > 1 ? ", " + counted(cases.size(), "case") : ""));
  for (std::size_t i = 0; i < shown; ++i) {
    // Unwrapped, so that grep finds a whole case.
    print_verbatim_field("", cases[i].message);
    const bool last = i + 1 == shown;
    if (last && shown < cases.size()) {
      print_field("", fmt::format("and {} more, which --all lists", with_commas(cases.size() - shown)));
    }
    if (last || cases[i + 1].fix != cases[i].fix) print_verbatim_field("", "Fix: " + cases[i].fix);
  }
}

ExitCode run_lint(const LintArguments& arguments) {
  if (arguments.against == "-" && arguments.fabric.path() == "-") {
    throw InputError("FABRIC and --against both name standard input", "give a file for one of them");
  }
  const Fabric fabric = arguments.fabric.load(Planes::kHandled);
  std::optional<Fabric> old;
  if (!arguments.against.empty()) {
    old = with_warnings([&](Warnings& warnings) {
      formats::LineScanner scanner(arguments.against);
      return formats::read_fabric(scanner, warnings);
    });
  }
  const std::vector<lint::LintFinding> findings = lint::lint(fabric, old ? &*old : nullptr);
  if (arguments.json) {
    print_findings_object(findings);
  } else {
    print_field("Fabric", describe_counts(fabric));
    print_field("Lint", lint::summarise(findings));
    for (const lint::LintFinding& finding : lint::merged_by_kind(findings)) print_finding(finding, arguments.all);
  }
  return lint::count_cases(findings, lint::Severity::kError) > 0 ? ExitCode::kNo : ExitCode::kFine;
}

void declare_lint(Command& program) {
  Command command =
      program.subcommand("lint", "Find miscabling, slow links and other departures from a fabric's design",
                         "ibweave lint fabric.topo --against last-week.topo");
  auto& arguments = command.make<LintArguments>();
  arguments.fabric.declare(command);
  command.option("--against", arguments.against, "OLD_FABRIC", "Also list what was added, lost, moved or slowed since");
  command.flag("--all", arguments.all, "List every case of a repeated finding");
  command.json_flag(arguments.json);
  command.on_run([&arguments] { return run_lint(arguments); });
}

const Registration lint_registration("lint", declare_lint);

}  // namespace
}  // namespace ibweave::cli
