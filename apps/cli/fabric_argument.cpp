#include "cli/fabric_argument.h"

#include "cli/console.h"
#include "formats/fabric_file.h"

namespace ibweave::cli {

void FabricArgument::declare(Command& command) {
  command.positional("FABRIC", path_, "Topology file, plain or gzipped; - for standard input");
}

Fabric FabricArgument::load() const {
  Warnings warnings;
  try {
    LineScanner scanner(path_);
    Fabric fabric = read_fabric(scanner, warnings);
    warn(warnings);
    return fabric;
  } catch (const InputError&) {
    warn(warnings);  // an ignored line may be the reason
    throw;
  }
}

}  // namespace ibweave::cli
