#include "cli/fabric_argument.h"

#include <fmt/core.h>

#include "cli/with_warnings.h"
#include "pipeline/with_lmc.h"
#include "support/text.h"

namespace ibweave::cli {

void FabricArgument::declare(Command& command) {
  declare_without_lmc(command);
  command.number("-l,--lmc", lmc_, {0, kMaxLmc}, "Each CA port has 2^N LIDs; for formats that do not say");
}

void FabricArgument::declare_without_lmc(Command& command) {
  command.positional("FABRIC", path_, "Topology file, plain or gzipped; - for standard input");
  command.choice("--vls", data_lanes_, {"1", "2", "4", "8", "15"}, "No link has more data lanes than this");
  command.option("--node-name-map", supplements_.node_name_map, "FILE", "Names in place of the nodes' descriptions");
  command.option("--guid2lid", supplements_.guid2lid, "FILE", "OpenSM's LIDs, in place of those in FABRIC");
}

Fabric FabricArgument::load(Planes planes) const {
  return with_warnings([&](Warnings& warnings) {
    formats::FabricSupplements supplements = supplements_;
    supplements.data_lanes = parse_unsigned(data_lanes_).value_or(0);
    formats::LineScanner scanner(path_);
    Fabric fabric = formats::read_fabric(scanner, warnings, supplements);
    if (fabric.has_planes() && planes == Planes::kRefused) {
      throw InputError({scanner.name()},
                       fmt::format("the fabric has {} planes, which this command cannot handle", fabric.plane_count()),
                       "info, lint, route, check, trace, and export dot, graphml and roots can");
    }
    if (!lmc_) return fabric;
    Fabric widened = pipeline::with_lmc(fabric, *lmc_, warnings);
    if (widened.assigned_lid_count() > fabric.assigned_lid_count()) {
      warnings.add({scanner.name()},
                   fmt::format("these LIDs leave no room for LMC {}, so new ones were assigned", *lmc_));
    }
    return widened;
  });
}

}  // namespace ibweave::cli
