#include "api/export.h"

#include <fmt/core.h>

#include "cli/arguments.h"

namespace ibweave::cli {
namespace {

void declare_export_ibdm(Command& parent) {
  Command command = parent.subcommand("ibdm", "The files that ibutils' ibdmchk reads",
                                      "ibweave export ibdm fabric.topo routes -o for-ibdmchk");
  const auto& source = declare_fabric(command);
  const auto& tables = declare_tables(command, /*with_groups=*/false);
  auto& folder = command.make<std::string>();
  command.option("-o,--output", folder, "DIR", "Write the files here");
  command.require("--output");
  const bool& json = command.json_flag();
  command.on_run([&] {
    const Fabric fabric = load_one_plane(source);
    const Routing routing = api::load_routing(fabric, tables, console());
    show(json, api::export_ibdm(fabric, routing, folder, console()), [&](const api::IbdmFiles& written) {
      print_field("Wrote", fmt::format("{} in {}", join(written.names, ", "), printable(folder)));
      print_verbatim_field("Next", printable(written.command));
    });
    return ExitCode::kFine;
  });
}

/// For a format that is one text file.
api::ExportRequest& declare_text_export(Command& command, api::TextFormat format, api::Planes planes) {
  const auto& source = declare_fabric(command);
  auto& request = command.make<api::ExportRequest>() = {format};
  auto& tables = command.make<formats::RoutingPaths>();
  auto& output = command.make<std::string>();
  if (format == api::TextFormat::kRanks) command.positional("TABLES", tables.tables, "A folder from `route` or OpenSM");
  command.option("-o,--output", output, "FILE", "Write here instead of to standard output");
  command.on_run([&, planes] {
    const Fabric fabric = api::load_fabric(source, console(), planes);
    std::optional<Routing> routing;
    if (request.format == api::TextFormat::kRanks)
      request.tables = &routing.emplace(api::load_routing(fabric, tables, console()));
    const std::string text = api::export_text(fabric, request, console());
    write_or_print(output, [&](const formats::TextSink& out) { out(text); });
    return ExitCode::kFine;
  });
  return request;
}

void declare_export(Command& program) {
  Command parent = program.subcommand("export", "Write a fabric or its tables in the files of another tool",
                                      "ibweave export ibdm fabric.topo routes -o for-ibdmchk");
  declare_export_ibdm(parent);
  using enum api::TextFormat;
  Command slurm = parent.subcommand("slurm", "Slurm's topology.conf or topology.yaml",
                                    "ibweave export slurm fabric.topo -o topology.conf");
  api::ExportRequest& for_slurm = declare_text_export(slurm, kSlurm, api::Planes::kRefused);
  slurm.flag("--block", for_slurm.block, "For topology/block instead of topology/tree");
  slurm.flag("--yaml", for_slurm.yaml, "topology.yaml, for Slurm 25.05 and later");
  slurm.option("--hosts", for_slurm.hosts, "SET", "Only these, such as slurm.conf's nodes: a host list or @FILE");

  Command ranks = parent.subcommand("ranks", "An MPI host file, in the order that suits the tables",
                                    "ibweave export ranks fabric.topo routes --hosts \"$SLURM_JOB_NODELIST\"");
  ranks.option("--hosts", declare_text_export(ranks, kRanks, api::Planes::kRefused).hosts, "SET",
               "Only these: a host list or @FILE");

  Command roots =
      parent.subcommand("roots", "The top switches of a tree, for opensm -a", "ibweave export roots fabric.topo");
  declare_text_export(roots, kRoots, api::Planes::kHandled);

  Command cables = parent.subcommand("cables", "A sheet of all cables in CSV, which `lint --plan` reads",
                                     "ibweave export cables fabric.topo -o cables.csv");
  declare_text_export(cables, kCables, api::Planes::kHandled);

  const auto declare_graph = [](Command graph, api::TextFormat format) {
    graph.flag("--switches", declare_text_export(graph, format, api::Planes::kHandled).switches_only,
               "Leave out all but switches");
  };
  declare_graph(
      parent.subcommand("dot", "A graph for Graphviz", "ibweave export dot fabric.topo | dot -Tsvg > fabric.svg"),
      kDot);
  declare_graph(
      parent.subcommand("graphml", "A graph in GraphML", "ibweave export graphml fabric.topo -o fabric.graphml"),
      kGraphml);
}

const Registration export_registration("export", declare_export);

}  // namespace
}  // namespace ibweave::cli
