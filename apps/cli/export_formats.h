// The subcommands of `export`, one for each tool whose files it writes.
#pragma once

#include "cli/command.h"

namespace ibweave::cli {

/// A constant of this type in a file of commands/ adds that format to `export`.
class ExportRegistration {
 public:
  ExportRegistration(const char* name, void (*declare)(Command& export_command));
};

}  // namespace ibweave::cli
