#include "api/flows.h"

#include <fmt/core.h>

#include "cli/arguments.h"
#include "cli/findings.h"
#include "fabric/describe.h"

namespace ibweave::cli {
namespace {

constexpr std::size_t kLinksInText = 10;

void print_flows_text(const api::FlowsResult& result) {
  const Fabric& fabric = result.fabric;
  const std::size_t top = result.top.value_or(kLinksInText);
  print_field("Flows", fmt::format("{}, over {} between switches", with_commas(result.flows),
                                   counted(result.links_used, "link")));
  for (const auto& [heading, flows] : {std::pair{"Lost", &result.lost}, std::pair{"Unproven", &result.unknown}}) {
    if (flows->count > 0) print_field(heading, list_examples(fabric, *flows));
  }
  print_field("Shared", result.shared.empty() ? "none of these links" : counted(result.shared.size(), "link"));
  for (const auto& [link, flows, load] : api::first(result.shared, top)) {
    print_verbatim_field("", fmt::format("{}, {}: {}{}", name_of_link(fabric, link), to_string(fabric.port(link).link),
                                         counted(flows.count, "flow"),
                                         result.is_adaptive ? " may take it, with a load of " +
                                                                  amount_with_commas(load) + " if spread evenly"
                                                            : ""));
    print_verbatim_field("", "    " + list_examples(fabric, flows));
  }
  if (result.shared.size() > top) {
    print_field("", fmt::format("and {}; --top N names more", counted(result.shared.size() - top, "more link")));
  }
}

void declare_flows(Command& program) {
  Command command = program.subcommand("flows", "Show which links the flows between two sets of nodes share",
                                       "ibweave flows fabric.topo routes --from 'node[001-016]' --to 'store[1-2]'");
  const auto& source = declare_fabric(command);
  auto& tables = declare_tables(command);
  declare_assume_static(command, tables);
  auto& request = command.make<api::FlowsRequest>();
  declare_request(command, request);
  const bool& json = command.json_flag();
  command.on_run([&] {
    const Fabric fabric = load_one_plane(source);
    const api::FlowsResult result =
        api::flows(fabric, api::load_routing(fabric, tables, console()), request, console());
    show(json, result, print_flows_text);
    return exit_code_for(result.verdict());
  });
}

const Registration flows_registration("flows", declare_flows);

}  // namespace
}  // namespace ibweave::cli
