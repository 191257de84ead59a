#include <fmt/core.h>

#include "cli/command.h"
#include "cli/console.h"
#include "flags/families.h"

namespace ibweave::cli {
namespace {

void declare_gen(Command& program) {
  Command gen = program.subcommand("gen", "Make up a fabric, as ibnetdiscover text that ibsim loads too",
                                   "ibweave gen tree --radix 16 --levels 3 --fail-cables 2% -o fabric.topo");
  for (const flags::Family& family : flags::families()) {
    Command kind =
        gen.subcommand(family.name, family.summary, fmt::format("ibweave gen {} {}", family.name, family.example));
    const flags::GenArguments& arguments = declare_family(kind, family);
    auto& file = kind.make<std::string>();
    kind.option("-o,--output", file, "FILE", "Write here instead of to standard output");
    kind.on_run([&] {
      const Fabric fabric = arguments.generate();
      write_or_print(file, [&](const formats::TextSink& out) { api::write_generated(fabric, arguments.seed, out); });
      return ExitCode::kFine;
    });
  }
}

const Registration gen_registration("gen", declare_gen);

}  // namespace
}  // namespace ibweave::cli
