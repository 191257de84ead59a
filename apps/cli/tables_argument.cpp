#include "cli/tables_argument.h"

#include "cli/console.h"
#include "cli/with_warnings.h"

namespace ibweave::cli {
namespace {

formats::LoadedRouting read(const Fabric& fabric, const formats::RoutingPaths& paths) {
  return with_warnings([&](Warnings& warnings) { return formats::read_routing(fabric, paths, warnings); });
}

Routing warn_of_gaps(formats::LoadedRouting loaded) {
  Warnings warnings;
  for (const std::string& gap : loaded.gaps()) warnings.add(gap);
  warn(warnings);
  return std::move(loaded.routing);
}

}  // namespace

Routing load_routing(const Fabric& fabric, const std::string& path) { return warn_of_gaps(read(fabric, {path})); }

void TablesArgument::declare(Command& command) {
  command.positional("TABLES", paths_.tables, "Table file, or a folder from `route`, OpenSM or ibroute");
  command.option("--path-sl", paths_.path_sls, "FILE", "Path SLs, in place of the folder's path-sl.dump");
  command.option("--sl2vl", paths_.sl2vl, "FILE", "SL2VL tables, in place of the folder's sl2vl.dump");
  command.option("--multicast", paths_.multicast, "FILE", "Multicast tables, in place of the folder's .mcfdbs file");
}

Routing TablesArgument::load(const Fabric& fabric) const { return warn_of_gaps(load_with_gaps(fabric)); }

formats::LoadedRouting TablesArgument::load_with_gaps(const Fabric& fabric) const { return read(fabric, paths_); }

}  // namespace ibweave::cli
