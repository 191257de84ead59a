#include "api/lint.h"

#include <fmt/core.h>

#include "api/words.h"
#include "cli/arguments.h"

namespace ibweave::cli {
namespace {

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

void declare_lint(Command& program) {
  Command command =
      program.subcommand("lint", "Find miscabling, slow links and other departures from a fabric's design",
                         "ibweave lint fabric.topo --against last-week.topo");
  const auto& source = declare_fabric(command);
  auto& against = command.make<api::FabricSource>();
  auto& all = command.make<bool>();
  command.option("--against", against.path, "OLD_FABRIC", "Also list what was added, lost, moved or slowed since");
  command.flag("--all", all, "List every case of a repeated finding");
  const bool& json = command.json_flag();
  command.on_run([&] {
    if (against.path == "-" && source.path == "-")
      throw InputError("FABRIC and --against both name standard input", "give a file for one of them");
    const Fabric fabric = api::load_fabric(source, console());
    std::optional<Fabric> old;
    api::LintRequest request;
    if (!against.path.empty()) request.against = &old.emplace(api::load_fabric(against, console()));
    const api::LintResult result = api::lint(fabric, request, console());
    show(json, result, [&](const api::LintResult& found) {
      print_field("Fabric", api::describe_counts(fabric));
      print_field("Lint", lint::summarise(found.findings));
      for (const lint::LintFinding& finding : lint::merged_by_kind(found.findings)) print_finding(finding, all);
    });
    return result.has_errors() ? ExitCode::kNo : ExitCode::kFine;
  });
}

const Registration lint_registration("lint", declare_lint);

}  // namespace
}  // namespace ibweave::cli
