// Reads a routing from the files that any subnet manager or diagnostic tool has left.
#pragma once

#include <string>
#include <vector>

#include "support/error.h"
#include "tables/routing.h"

namespace ibweave::formats {

struct RoutingPaths {
  /// A table file, "-", or a folder, which may hold the files below too.
  std::string tables;
  /// These take the place of the folder's own; empty if not given.
  std::string path_sls;
  std::string sl2vl;
  std::string multicast;
  std::string far;
  /// Without them, a .far file gives only its static ports, and only if it is named or there are no other tables.
  bool with_groups = false;
};

struct LoadedRouting {
  /// Tables that are missing or cut short are marked as partial, and the provenance says why. The host order is that of
  /// the folder's opensm-ftree-ca-order.dump, or empty.
  Routing routing;
  /// What was read, with the companions that the folder supplied.
  RoutingPaths paths;
  std::vector<std::string> table_files;

  [[nodiscard]] const std::vector<std::string>& gaps() const { return routing.provenance.value().gaps; }
};

/// Entries that carry GUIDs move to the LIDs that their ports have in `fabric`. Throws InputError.
LoadedRouting read_routing(const Fabric& fabric, const RoutingPaths& paths, Warnings& warnings);

}  // namespace ibweave::formats
