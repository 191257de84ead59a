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

void declare_text_export(Command& parent, const api::TextExport& kind, const std::string& summary,
                         const std::string& example) {
  const std::string name(kind.name);
  Command command = parent.subcommand(name, summary, fmt::format("ibweave export {} fabric.topo{}", name, example));
  const auto& source = declare_fabric(command);
  auto& request = command.make<api::ExportRequest>() = {kind.format};
  auto& tables =
      kind.needs_tables ? declare_tables(command, kind.follows_groups) : command.make<formats::RoutingPaths>();
  if (kind.follows_groups) declare_assume_static(command, tables);
  auto& output = command.make<std::string>();
  command.option("-o,--output", output, "FILE", "Write here instead of to standard output");
  declare_request(command, request);
  command.on_run([&] {
    api::refuse_to_overwrite(output, {source.path});
    const Fabric fabric = api::load_fabric(source, console(), kind.planes);
    std::optional<Routing> routing;
    if (kind.needs_tables) {
      formats::LoadedRouting loaded = api::load_with_gaps(fabric, tables, console());
      api::warn_of_gaps(loaded, console());
      api::refuse_to_overwrite(output, api::files_of(loaded));
      request.tables = &routing.emplace(std::move(loaded.routing));
    }
    write_or_print(output, [&](const formats::TextSink& out) { api::export_text(fabric, request, out, console()); });
    return ExitCode::kFine;
  });
}

void declare_export(Command& program) {
  Command parent = program.subcommand("export", "Write a fabric or its tables in the files of another tool",
                                      "ibweave export ibdm fabric.topo routes -o for-ibdmchk");
  declare_export_ibdm(parent);
  const auto declare = [&](std::string_view name, const std::string& summary, const std::string& example) {
    declare_text_export(parent, api::text_export(name), summary, example);
  };
  declare("slurm", "Slurm's topology.conf or topology.yaml", " -o topology.conf");
  declare("ranks", "An MPI host file, in the order that suits the tables", " routes --hosts \"$SLURM_JOB_NODELIST\"");
  declare("roots", "The top switches of a tree, for opensm -a", "");
  declare("cables", "A sheet of all cables in CSV, which `lint --plan` reads", " -o cables.csv");
  declare("paths", "The route of every pair of hosts, in CSV", " routes --hosts 'node[001-016]' -o paths.csv");
  declare("loads", "The routes on every link between switches, in CSV", " routes -o loads.csv");
  declare("dot", "A graph for Graphviz", " | dot -Tsvg > fabric.svg");
  declare("graphml", "A graph in GraphML, which reads back as a FABRIC", " -o fabric.graphml");
}

const Registration export_registration("export", declare_export);

}  // namespace
}  // namespace ibweave::cli
