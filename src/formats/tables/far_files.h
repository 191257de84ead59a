// Which .far file goes with a routing, and how it combines with static tables. `files` are those of the TABLES folder,
// and none if TABLES is a file.
#pragma once

#include <span>

#include "formats/tables/routing_files.h"

namespace ibweave::formats {

/// For TABLES without static tables, which must be or hold a .far file.
LoadedRouting read_far_alone(const Fabric& fabric, RoutingPaths paths, std::span<const std::string> files,
                             Provenance& provenance, Warnings& warnings);

/// Adds the groups of the file that `loaded.paths` names, with its static ports. One that merely lies in the folder
/// must be readable, and agree with the tables. Where the routing gets no groups, the provenance names any file that
/// shows adaptive routing.
void add_groups(const Fabric& fabric, std::span<const std::string> files, LoadedRouting& loaded, Provenance& provenance,
                Warnings& warnings);

}  // namespace ibweave::formats
