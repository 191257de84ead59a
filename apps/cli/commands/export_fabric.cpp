// The formats of `export` that are one text file.
#include <algorithm>

#include "analysis/score/patterns.h"
#include "cli/export_formats.h"
#include "cli/fabric_argument.h"
#include "cli/host_sets.h"
#include "cli/tables_argument.h"
#include "cli/with_warnings.h"
#include "formats/export/exports.h"
#include "formats/output/file_set.h"

namespace ibweave::cli {
namespace {

struct TextExport {
  FabricArgument fabric;
  std::string output;
  std::string tables;
  std::string hosts;
  bool block = false;
  bool switches_only = false;

  /// Nothing is written if `make` throws.
  ExitCode write(const std::function<void(Warnings&, const formats::TextSink&)>& make) const {
    const std::string text = with_warnings([&](Warnings& warnings) {
      std::string all;
      make(warnings, [&](std::string_view piece) { all += piece; });
      return all;
    });
    if (output.empty() || output == "-") {
      print(text);
    } else {
      formats::FileSet files;
      files.write(output, [&](const formats::TextSink& out) { out(text); });
      files.commit();
    }
    return ExitCode::kFine;
  }
};

TextExport& declare_text_export(Command& command, ExitCode (*run)(const TextExport&, const Fabric&), Planes planes) {
  auto& arguments = command.make<TextExport>();
  arguments.fabric.declare(command);
  command.option("-o,--output", arguments.output, "FILE", "Write here instead of to standard output");
  command.on_run([&arguments, run, planes] { return run(arguments, arguments.fabric.load(planes)); });
  return arguments;
}

ExitCode export_slurm(const TextExport& arguments, const Fabric& fabric) {
  const std::vector<EndpointId> chosen = hosts_of(fabric, arguments.hosts);
  return arguments.write([&](Warnings& warnings, const formats::TextSink& out) {
    (arguments.block ? formats::write_slurm_blocks : formats::write_slurm_tree)(
        fabric, arguments.hosts.empty() ? fabric.hosts() : std::span(chosen), warnings, out);
  });
}

ExitCode export_ranks(const TextExport& arguments, const Fabric& fabric) {
  std::vector<EndpointId> order = load_routing(fabric, arguments.tables).host_order;
  std::erase(order, EndpointId());
  if (order.empty())
    warn("the tables come with no opensm-ftree-ca-order.dump, so the hosts are listed switch by switch");
  IdVector<EndpointId, bool> listed(fabric.endpoints().size());
  for (const EndpointId id : order) listed[id] = true;
  std::vector<EndpointId> rest = analysis::hosts_by_name(fabric);
  std::ranges::stable_sort(rest, {}, [&](EndpointId id) { return fabric.endpoint(id).home; });
  std::copy_if(rest.begin(), rest.end(), std::back_inserter(order), [&](EndpointId id) { return !listed[id]; });
  if (!arguments.hosts.empty()) {
    IdVector<EndpointId, bool> wanted(fabric.endpoints().size());
    for (const EndpointId id : hosts_of(fabric, arguments.hosts)) wanted[id] = true;
    std::erase_if(order, [&](EndpointId id) { return !wanted[id]; });
  }
  return arguments.write([&](Warnings& warnings, const formats::TextSink& out) {
    formats::write_host_file(fabric, order, warnings, out);
  });
}

ExitCode export_roots(const TextExport& arguments, const Fabric& fabric) {
  const topology::Places places = topology::find_places(fabric);
  std::string lines;
  for (const SwitchId id : fabric.switches()) {
    if (places.of[id].is_root) lines += to_string(fabric.node(id).guid) + "\n";
  }
  if (!lines.empty()) return arguments.write([&](Warnings& /*warnings*/, const formats::TextSink& out) { out(lines); });
  print_error("only a tree has roots, and this fabric is " + places.shape);
  return ExitCode::kNo;
}

template <auto kWrite>
ExitCode export_graph(const TextExport& arguments, const Fabric& fabric) {
  return arguments.write([&](Warnings& /*warnings*/, const formats::TextSink& out) {
    kWrite(fabric, topology::find_places(fabric), !arguments.switches_only, out);
  });
}

void declare_text_exports(Command& parent) {
  Command slurm =
      parent.subcommand("slurm", "Slurm's topology.conf", "ibweave export slurm fabric.topo -o topology.conf");
  TextExport& for_slurm = declare_text_export(slurm, export_slurm, Planes::kRefused);
  slurm.flag("--block", for_slurm.block, "For topology/block instead of topology/tree");
  slurm.option("--hosts", for_slurm.hosts, "SET", "Only these, such as slurm.conf's nodes: a host list or @FILE");

  Command ranks = parent.subcommand("ranks", "An MPI host file, in the order that suits the tables",
                                    "ibweave export ranks fabric.topo routes --hosts \"$SLURM_JOB_NODELIST\"");
  TextExport& arguments = declare_text_export(ranks, export_ranks, Planes::kRefused);
  ranks.positional("TABLES", arguments.tables, "A folder from `route` or OpenSM");
  ranks.option("--hosts", arguments.hosts, "SET", "Only these: a host list or @FILE");

  Command roots =
      parent.subcommand("roots", "The top switches of a tree, for opensm -a", "ibweave export roots fabric.topo");
  declare_text_export(roots, export_roots, Planes::kHandled);

  Command dot =
      parent.subcommand("dot", "A graph for Graphviz", "ibweave export dot fabric.topo | dot -Tsvg > fabric.svg");
  dot.flag("--switches", declare_text_export(dot, export_graph<formats::write_dot>, Planes::kHandled).switches_only,
           "Leave out all but switches");
  Command graphml =
      parent.subcommand("graphml", "A graph in GraphML", "ibweave export graphml fabric.topo -o fabric.graphml");
  graphml.flag("--switches",
               declare_text_export(graphml, export_graph<formats::write_graphml>, Planes::kHandled).switches_only,
               "Leave out all but switches");
}

const ExportRegistration text_exports_registration("text", declare_text_exports);

}  // namespace
}  // namespace ibweave::cli
