#include "api/trace.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "api/words.h"
#include "cli/arguments.h"
#include "fabric/describe.h"

namespace ibweave::cli {
namespace {

void print_forks(const Fabric& fabric, const analysis::Trace& trace) {
  constexpr std::size_t kSwitchesNamed = 4;
  constexpr double kMostInFull = 1e12;
  print_line(
      fmt::format("  that is the static one of {} ways, which all arrive:",
                  trace.ways < kMostInFull ? amount_with_commas(trace.ways) : fmt::format("{:.3g}", trace.ways)));
  for (std::size_t hop = 0; hop < trace.forks.size(); ++hop) {
    const std::vector<analysis::TracedFork>& forks = trace.forks[hop];
    std::string heading = fmt::format("switch {}", hop + 1);
    for (const auto& [at, ports] : api::first(forks, kSwitchesNamed))
      print_line(fmt::format("    {:11}{} {}", std::exchange(heading, ""), name_of(fabric, at), api::describe(ports)));
    if (forks.size() > kSwitchesNamed)
      print_line(
          fmt::format("    {:11}and {}; --json lists all", "", counted(forks.size() - kSwitchesNamed, "more switch")));
  }
}

void print_trace(const Fabric& fabric, const analysis::Trace& trace) {
  const auto& [source, lid] = trace.path;
  print_line(fmt::format("{} (LID {}) to {} (LID {}), SL {}", name_of(fabric, source),
                         fabric.endpoint(source).lid.index(), name_of(fabric, fabric.owner(lid)), lid.index(),
                         trace.sl.index()));
  std::size_t width = 0;
  for (const analysis::TracedLink& step : trace.links) width = std::max(width, name_of_link(fabric, step.link).size());
  for (const auto& [link, lane] : trace.links) {
    print_line(fmt::format("  {:{}}  {}{}", name_of_link(fabric, link), width, to_string(fabric.port(link).link),
                           lane ? fmt::format("  VL {}", lane->index()) : ""));
  }
  if (trace.fate == verify::Fate::kArrives) {
    print_line(fmt::format("  arrives after {}", counted(trace.links.size(), "link")));
    if (!trace.forks.empty()) print_forks(fabric, trace);
    return;
  }
  print_line(fmt::format("  {}: {}", verify::is_unproven(trace.fate) ? "unproven" : "does not arrive",
                         api::describe(fabric, trace.fate, trace.where, trace.entry)));
}

void print_traces_text(const api::TraceResult& result) {
  for (const analysis::Trace& trace : result.traces) {
    if (&trace != &result.traces.front()) print_line();
    print_trace(result.fabric, trace);
  }
}

void declare_trace(Command& program) {
  Command command = program.subcommand("trace", "Show the way between two nodes, there and back",
                                       "ibweave trace fabric.topo routes node001 node042");
  const auto& source = declare_fabric(command);
  auto& tables = declare_tables(command);
  declare_assume_static(command, tables);
  auto& request = command.make<api::TraceRequest>();
  declare_request(command, request);
  const bool& json = command.json_flag();
  command.on_run([&] {
    const Fabric fabric = api::load_fabric(source, console());
    const api::TraceResult result =
        api::trace(fabric, api::load_routing(fabric, tables, console()), request, console());
    show(json, result, print_traces_text);
    return exit_code_for(result.verdict);
  });
}

const Registration trace_registration("trace", declare_trace);

}  // namespace
}  // namespace ibweave::cli
