#include "cli/arguments.h"

namespace ibweave::cli {

const api::FabricSource& declare_fabric(Command& command, bool with_lmc) {
  auto& source = command.make<api::FabricSource>();
  command.positional("FABRIC", source.path, "Topology file, plain or packed; - for standard input");
  declare_supplements(command, source, with_lmc);
  return source;
}

Fabric load_one_plane(const api::FabricSource& source) {
  return api::load_fabric(source, console(), api::Planes::kRefused);
}

formats::RoutingPaths& declare_tables(Command& command, bool with_groups) {
  auto& paths = command.make<formats::RoutingPaths>();
  command.positional("TABLES", paths.tables, "Table file, or a folder from `route`, OpenSM or ibroute");
  declare_companions(command, paths, with_groups);
  return paths;
}

}  // namespace ibweave::cli
