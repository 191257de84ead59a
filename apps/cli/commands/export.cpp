#include <map>
#include <string>

#include "cli/export_formats.h"

namespace ibweave::cli {
namespace {

std::map<std::string, void (*)(Command&)>& export_formats() {
  static std::map<std::string, void (*)(Command&)> formats;
  return formats;
}

void declare_export(Command& program) {
  Command command = program.subcommand("export", "Write a fabric or its tables in the files of another tool",
                                       "ibweave export ibdm fabric.topo routes -o for-ibdmchk");
  for (const auto& [name, declare] : export_formats()) declare(command);
}

const Registration export_registration("export", declare_export);

}  // namespace

ExportRegistration::ExportRegistration(const char* name, void (*declare)(Command& export_command)) {
  export_formats()[name] = declare;
}

}  // namespace ibweave::cli
