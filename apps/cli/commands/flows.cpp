#include "analysis/flows.h"

#include <fmt/core.h>

#include "cli/command.h"
#include "cli/fabric_argument.h"
#include "cli/host_sets.h"
#include "cli/pair_text.h"
#include "cli/tables_argument.h"

namespace ibweave::cli {
namespace {

struct FlowsArguments {
  FabricArgument fabric;
  TablesArgument tables;
  std::string from;
  std::string to;
  bool pairwise = false;
  std::optional<std::size_t> top;
  bool json = false;
};

constexpr std::size_t kLinksInText = 10;

void print_flows_text(const Fabric& fabric, const analysis::FlowReport& report, std::size_t top) {
  print_field("Flows", fmt::format("{}, over {} between switches", with_commas(report.flows),
                                   counted(report.links_used, "link")));
  for (const auto& [heading, flows] : {std::pair{"Lost", &report.lost}, std::pair{"Unproven", &report.unknown}}) {
    if (flows->count > 0) print_field(heading, list_examples(fabric, *flows));
  }
  print_field("Shared", report.shared.empty() ? "none of these links" : counted(report.shared.size(), "link"));
  for (const auto& [link, flows] : std::span(report.shared).first(std::min(top, report.shared.size()))) {
    print_verbatim_field("", fmt::format("{}, {}: {}", name_of_link(fabric, link), to_string(fabric.port(link).link),
                                         counted(flows.count, "flow")));
    print_verbatim_field("", "    " + list_examples(fabric, flows));
  }
  if (report.shared.size() > top) {
    print_field("", fmt::format("and {}; --top N names more", counted(report.shared.size() - top, "more link")));
  }
}

void print_flows_object(const Fabric& fabric, const analysis::FlowReport& report, std::size_t top) {
  Json links = Json::array();
  for (const auto& [link, flows] : std::span(report.shared).first(std::min(top, report.shared.size()))) {
    Json examples = Json::array();
    for (const auto& [from, to] : flows.examples) {
      examples.push_back({{"from", endpoint_json(fabric, from)}, {"to", endpoint_json(fabric, to)}});
    }
    links.push_back({{"ends", ends_json(fabric, link)}, {"flows", flows.count}, {"examples", examples}});
  }
  print_json({{"flows", report.flows},
              {"unreachable_flows", report.lost.count},
              {"unproven_flows", report.unknown.count},
              {"links_used", report.links_used},
              {"links_shared", report.shared.size()},
              {"shared", links}});
}

ExitCode run_flows(const FlowsArguments& arguments) {
  const Fabric fabric = arguments.fabric.load();
  const NameIndex names(fabric);
  const std::vector<EndpointId> from = endpoints_of(names, arguments.from);
  const std::vector<EndpointId> to = endpoints_of(names, arguments.to);
  if (arguments.pairwise && from.size() != to.size()) {
    throw InputError(fmt::format("--from names {} and --to {}", counted(from.size(), "port"), to.size()),
                     "give --pairwise two sets of the same size");
  }
  const Routing routing = arguments.tables.load(fabric);
  const analysis::FlowReport report =
      analysis::find_shared_links(NextHops(fabric, routing.tables), from, to,
                                  arguments.pairwise ? analysis::Pairing::kInOrder : analysis::Pairing::kAllToAll);
  if (report.flows == 0) throw InputError("these sets make no flow, since nobody sends to itself", "name other nodes");
  if (arguments.json) {
    print_flows_object(fabric, report, arguments.top.value_or(SIZE_MAX));
  } else {
    print_flows_text(fabric, report, arguments.top.value_or(kLinksInText));
  }
  if (report.lost.count > 0) return ExitCode::kNo;
  return report.unknown.count > 0 ? ExitCode::kUnproven : ExitCode::kFine;
}

void declare_flows(Command& program) {
  Command command = program.subcommand("flows", "Show which links the flows between two sets of nodes share",
                                       "ibweave flows fabric.topo routes --from 'node[001-016]' --to 'store[1-2]'");
  auto& arguments = command.make<FlowsArguments>();
  arguments.fabric.declare(command);
  arguments.tables.declare(command);
  command.option("--from", arguments.from, "SET", "The senders: a Slurm host list or @FILE");
  command.option("--to", arguments.to, "SET", "The receivers");
  command.require("--from");
  command.require("--to");
  command.flag("--pairwise", arguments.pairwise, "The first sends to the first, and so on, instead of all to all");
  command.number("--top", arguments.top, {}, "How many shared links to name (default: 10, or all with --json)");
  command.json_flag(arguments.json);
  command.on_run([&arguments] { return run_flows(arguments); });
}

const Registration flows_registration("flows", declare_flows);

}  // namespace
}  // namespace ibweave::cli
