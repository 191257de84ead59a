// The fabric and the tables that most commands take. What is returned is filled in when the command runs.
#pragma once

#include "cli/command.h"
#include "cli/console.h"
#include "flags/requests.h"

namespace ibweave::cli {

/// FABRIC, with the options of flags::declare_supplements().
const api::FabricSource& declare_fabric(Command& command, bool with_lmc = true);
/// For the commands that know no planes.
Fabric load_one_plane(const api::FabricSource& source);

/// TABLES, with the options of flags::declare_companions().
formats::RoutingPaths& declare_tables(Command& command, bool with_groups = true);

}  // namespace ibweave::cli
