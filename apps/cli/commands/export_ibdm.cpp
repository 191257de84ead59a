#include <filesystem>
#include <map>

#include <fmt/core.h>

#include "cli/console.h"
#include "cli/export_formats.h"
#include "cli/fabric_argument.h"
#include "cli/json.h"
#include "cli/tables_argument.h"
#include "formats/output/result_folder.h"
#include "formats/tables/ibdmchk_writers.h"
#include "formats/tables/mcfdbs_writer.h"
#include "formats/tables/table_writers.h"
#include "support/text.h"
#include "verify/premises.h"

namespace ibweave::cli {
namespace {

struct IbdmArguments {
  FabricArgument fabric;
  TablesArgument tables;
  std::string folder;
  bool json = false;
};

struct IbdmFiles {
  std::vector<std::string> names;
  std::string command = "ibdmchk";
};

void warn_of_ibdmchk_limits(const Fabric& fabric, const Routing& routing) {
  constexpr std::size_t kMulticastPortLimit = 64;
  if (fabric.max_lmc() > 0) warn("ibdmchk checks only the first LID of each port");
  if (fabric.count(Role::kRouter) > 0) warn("routers are written as CAs, since ibdmchk knows none");
  for (const MulticastTree& tree : routing.multicast) {
    for (const PortId id : tree.ports) {
      if (fabric.port(id).number.index() >= kMulticastPortLimit) return warn("ibdmchk drops multicast ports above 63");
    }
  }
}

void warn_of_open_questions(const Fabric& fabric, const Routing& routing) {
  std::vector<std::string> open = verify::find_premises(fabric, routing, {}).open_for(verify::Traffic::kBetweenHosts);
  if (std::string doubt = verify::doubt_about_lanes(routing, {}); !doubt.empty()) open.push_back(std::move(doubt));
  Warnings warnings;
  for (const std::string& text : open) warnings.add("ibdmchk will not know what `ibweave check` leaves open: " + text);
  warn(warnings);
}

IbdmFiles write_ibdm_files(const Fabric& fabric, const Routing& routing, const std::filesystem::path& folder) {
  const Control control = console_control();
  formats::ResultFolder result(folder);
  result.add("opensm-subnet.lst", [&](const formats::TextSink& out) { formats::write_subnet_list(fabric, out); });
  result.add("opensm.fdbs",
             [&](const formats::TextSink& out) { formats::write_fdbs(fabric, routing.tables, control, out); });
  result.add("opensm.mcfdbs",
             [&](const formats::TextSink& out) { formats::write_mcfdbs(fabric, routing.multicast, out); });
  result.add_if(!routing.path_sls.all_zero(), "path-sl.dump",
                [&](const formats::TextSink& out) { formats::write_path_sls(fabric, routing.path_sls, control, out); });
  result.add_if(!routing.sl2vl.empty(), "sl2vl.dump",
                [&](const formats::TextSink& out) { formats::write_sl2vl(fabric, routing.sl2vl, out); });
  control.checkpoint("writing", 1, 1);
  for (const std::string& note : result.commit()) warn(note);

  const std::map<std::string, char> flags = {{"opensm-subnet.lst", 's'},
                                             {"opensm.fdbs", 'f'},
                                             {"opensm.mcfdbs", 'm'},
                                             {"path-sl.dump", 'c'},
                                             {"sl2vl.dump", 'd'}};
  IbdmFiles written{result.names()};
  for (const std::string& name : written.names)
    written.command += fmt::format(" -{} {}", flags.at(name), shell_quoted((folder / name).string()));
  if (!routing.multicast.empty()) written.command += " -M";
  return written;
}

ExitCode run_export_ibdm(const IbdmArguments& arguments) {
  const std::filesystem::path folder = arguments.folder;
  // Its companions would be replaced, and would no longer belong to it.
  if (std::error_code error; std::filesystem::exists(folder / "opensm-lfts.dump", error)) {
    throw InputError({arguments.folder}, "the folder holds a routing", "give the export a folder of its own");
  }
  const Fabric fabric = arguments.fabric.load();
  const Routing routing = arguments.tables.load(fabric);
  for (const SwitchId id : fabric.switches()) {
    if (!routing.tables.is_partial(id)) continue;
    print_error("the tables are incomplete, and ibdmchk would take the gaps for faults; dump them again");
    return ExitCode::kUnproven;
  }
  warn_of_ibdmchk_limits(fabric, routing);
  warn_of_open_questions(fabric, routing);
  const IbdmFiles written = write_ibdm_files(fabric, routing, folder);
  if (arguments.json) {
    print_json({{"files", written.names}, {"ibdmchk_command", written.command}});
  } else {
    print_field("Wrote", fmt::format("{} in {}", join(written.names, ", "), printable(arguments.folder)));
    print_verbatim_field("Next", printable(written.command));
  }
  return ExitCode::kFine;
}

void declare_export_ibdm(Command& parent) {
  Command command = parent.subcommand("ibdm", "The files that ibutils' ibdmchk reads",
                                      "ibweave export ibdm fabric.topo routes -o for-ibdmchk");
  auto& arguments = command.make<IbdmArguments>();
  arguments.fabric.declare(command);
  arguments.tables.declare(command);
  command.option("-o,--output", arguments.folder, "DIR", "Write the files here");
  command.require("--output");
  command.json_flag(arguments.json);
  command.on_run([&arguments] { return run_export_ibdm(arguments); });
}

const ExportRegistration ibdm_registration("ibdm", declare_export_ibdm);

}  // namespace
}  // namespace ibweave::cli
