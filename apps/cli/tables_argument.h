// The TABLES argument that the commands for existing routings share.
#pragma once

#include <string>

#include "cli/command.h"
#include "formats/tables/routing_files.h"

namespace ibweave::cli {

/// Reads a table file or folder, and prints any warnings. Tables that are missing or cut short are warned about too.
Routing load_routing(const Fabric& fabric, const std::string& path);

/// For a command that takes one routing: TABLES, with --path-sl, --sl2vl and --multicast.
class TablesArgument {
 public:
  void declare(Command& command);
  /// As load_routing.
  [[nodiscard]] Routing load(const Fabric& fabric) const;
  /// Leaves it to the caller to tell of the gaps.
  [[nodiscard]] formats::LoadedRouting load_with_gaps(const Fabric& fabric) const;
  [[nodiscard]] const std::string& path() const { return paths_.tables; }

 private:
  formats::RoutingPaths paths_;
};

}  // namespace ibweave::cli
