#include "api/diagnose.h"

#include <fmt/core.h>

#include "api/words.h"
#include "cli/arguments.h"
#include "fabric/describe.h"

namespace ibweave::cli {
namespace {

void print_stray_flows(const Fabric& fabric, std::string_view heading, const analysis::FlowTally& flows,
                       std::string_view fate) {
  if (flows.count == 0) return;
  const analysis::EndpointPair& example = flows.examples.front();
  print_field(heading,
              fmt::format("{} {}, such as from {} to {}; `ibweave trace` shows where", counted(flows.count, "flow"),
                          fate, name_of(fabric, example.from), name_of(fabric, example.to)));
}

void print_diagnosis(const api::DiagnoseResult& result, std::size_t top) {
  const Fabric& fabric = result.fabric;
  print_field("Job", fmt::format("{}, {} over {}", counted(result.hosts, "host"), counted(result.flows, "flow"),
                                 counted(result.links, "link")));
  print_stray_flows(fabric, "Lost", result.lost, "cannot arrive");
  print_stray_flows(fabric, "Unproven", result.unknown, "cannot be followed through these tables");
  print_field("Counters", result.links_with_counters
                              ? fmt::format("for {} of these links", with_commas(*result.links_with_counters))
                              : "none, so errors and waiting are not seen; --counters gives them");
  if (result.pressure > 1) {
    print_field("Placement", fmt::format("if all send to all, {} needs {:.2f} times as long as a host's link",
                                         name_of_link(fabric, result.tightest_link), result.pressure));
  }
  print_field("Suspects", result.suspects.empty() ? "none" : counted(result.suspects.size(), "cable"));
  std::size_t rank = 0;
  for (const diagnose::Suspect& suspect : api::first(result.suspects, top)) {
    print_line();
    print_verbatim_field(std::to_string(++rank), fmt::format("{}, with {} flows", name_of_cable(fabric, suspect.port),
                                                             amount_with_commas(suspect.flows)));
    for (const diagnose::Clue& clue : suspect.clues) print_verbatim_field("", clue.message);
  }
  if (result.suspects.empty()) return;
  print_line();
  if (result.test_command.empty())
    return print_field("Next", "place the job on other hosts, or route for it with `ibweave route --jobs`");
  print_verbatim_field("Next", printable(result.test_command) + " && linktest/run.sh");
}

void declare_diagnose(Command& program) {
  Command command = program.subcommand("diagnose", "Find the links that slow a job down",
                                       "ibweave diagnose fabric.topo routes --hosts \"$SLURM_JOB_NODELIST\"");
  const auto& source = declare_fabric(command);
  auto& tables = declare_tables(command);
  declare_assume_static(command, tables);
  auto& request = command.make<api::DiagnoseRequest>();
  auto& top = command.make<std::size_t>() = 5;
  declare_request(command, request);
  command.number("--top", top, {1, SIZE_MAX}, "The most suspects to print; JSON has all");
  const bool& json = command.json_flag();
  command.on_run([&] {
    const Fabric fabric = load_one_plane(source);
    const Routing routing = api::load_routing(fabric, tables, console());
    request.counters.capture = api::CaptureFile(source.path);
    request.source = source;
    request.tables = tables;
    const api::DiagnoseResult result = api::diagnose(fabric, routing, request, console());
    show(json, result, [&](const api::DiagnoseResult& found) { print_diagnosis(found, top); });
    return exit_code_for(result.verdict());
  });
}

const Registration diagnose_registration("diagnose", declare_diagnose);

}  // namespace
}  // namespace ibweave::cli
