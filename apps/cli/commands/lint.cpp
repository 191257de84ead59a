#include "api/lint.h"

#include <fmt/core.h>

#include "api/words.h"
#include "cli/arguments.h"

namespace ibweave::cli {
namespace {

struct LintArguments {
  api::LintRequest request;
  std::string against;
  bool all = false;
  bool prometheus = false;
  std::string output;
};

/// Unwrapped, so that grep finds a whole case.
void print_cases(std::span<const lint::LintCase> cases, std::size_t shown) {
  for (std::size_t i = 0; i < shown; ++i) {
    print_verbatim_field("", cases[i].message + (cases[i].planned_at.empty() ? "" : " (" + cases[i].planned_at + ")"));
    const bool last = i + 1 == shown;
    if (last && shown < cases.size()) {
      print_field("", fmt::format("and {} more, which --all lists", with_commas(cases.size() - shown)));
    }
    if (last || cases[i + 1].fix != cases[i].fix) print_verbatim_field("", "Fix: " + cases[i].fix);
  }
}

void print_finding(const lint::LintFinding& finding, bool all) {
  const std::size_t most = finding.severity == lint::Severity::kNote ? 2 : 4;
  const std::vector<lint::LintCase>& cases = finding.cases;
  print_line();
  print_field(to_string(finding.severity), fmt::format("{}{}", to_string(finding.kind),
                                                       cases.size() > 1 ? ", " + counted(cases.size(), "case") : ""));
  if (finding.cause) print_verbatim_field("", "Cause: " + finding.cause->message);
  print_cases(cases, all || cases.size() <= most + 1 ? cases.size() : most);
}

void print_lint(const Fabric& fabric, const api::LintResult& result, bool all) {
  print_field("Fabric", api::describe_counts(fabric));
  if (result.plan) print_field("Plan", api::describe_plan(*result.plan));
  std::string summary = lint::summarise(result.findings);
  if (result.accepted > 0) summary += fmt::format("; {} accepted", counted(result.accepted, "case"));
  if (result.accepted_but_gone > 0)
    summary += fmt::format("; {} gone", counted(result.accepted_but_gone, "accepted case"));
  print_field("Lint", summary);
  for (const lint::LintFinding& finding : all ? result.findings : lint::merged_by_kind(result.findings))
    print_finding(finding, all);
}

void check_lint_arguments(const api::FabricSource& source, const LintArguments& given, bool json) {
  api::check_paths(given.request, {source.path, given.against});
  api::refuse_to_overwrite(given.output, {source.path, given.against});
  if (json && given.prometheus) throw InputError("--json and --prometheus both want the output", "give one of them");
  if (!given.output.empty() && !given.prometheus)
    throw InputError("-o writes the metrics of --prometheus", "add that flag, or redirect the output");
}

void declare_lint_options(Command& command, LintArguments& given) {
  command.flag("--all", given.all, "List every case of a repeated finding");
  command.group("Evidence");
  command.option("--against", given.against, "OLD_FABRIC", "Also list what was added, lost, moved or slowed since");
  declare_request(command, given.request);
  command.flag("--prometheus", given.prometheus, "Print metrics for the node exporter");
  command.option("-o,--output", given.output, "FILE", "Write those metrics here, replacing the file as a whole");
}

void declare_lint(Command& program) {
  Command command = program.subcommand("lint", "Find dead switches, miscabling, slow links and errors",
                                       "ibweave lint fabric.topo --against last-week.topo");
  const auto& source = declare_fabric(command);
  auto& given = command.make<LintArguments>();
  const bool& json = command.json_flag();
  declare_lint_options(command, given);
  command.on_run([&] {
    check_lint_arguments(source, given, json);
    const Fabric fabric = api::load_fabric(source, console());
    std::optional<Fabric> old;
    if (!given.against.empty()) {
      const api::FabricSource earlier{.path = given.against,
                                      .supplements = {.node_name_map = source.supplements.node_name_map,
                                                      .hosts_per_switch = source.supplements.hosts_per_switch}};
      given.request.against = &old.emplace(api::load_fabric(earlier, console()));
    }
    given.request.counters.capture = api::CaptureFile(source.path);
    const api::LintResult result = api::lint(fabric, given.request, console());
    if (given.prometheus) {
      write_or_print(given.output, [&](const formats::TextSink& out) { out(api::to_prometheus(fabric, result)); });
    } else {
      show(json, result, [&](const api::LintResult& found) { print_lint(fabric, found, given.all); });
    }
    return result.reaches(given.request.fail_on) ? ExitCode::kNo : ExitCode::kFine;
  });
}

const Registration lint_registration("lint", declare_lint);

}  // namespace
}  // namespace ibweave::cli
