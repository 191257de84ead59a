#include "pipeline/route.h"

#include "cli/auto_options.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/fabric_argument.h"
#include "cli/route_summary.h"
#include "pipeline/publish.h"
#include "support/stopwatch.h"

namespace ibweave::cli {
namespace {

struct Arguments {
  FabricArgument fabric;
  std::string folder;
  std::string engine = "auto";
  AutoArguments steering;
  bool no_guids = false;
  bool allow_unsafe = false;
  bool json = false;
};

ExitCode run(const Arguments& arguments) {
  Stopwatch stopwatch;
  const Fabric fabric = arguments.fabric.load();
  const RouteRequest request{arguments.steering.resolve(fabric), console_control()};
  const double read_seconds = stopwatch.lap();

  const RouteResult result = route(fabric, request);
  RouteSummary summary{.fabric = fabric, .result = result, .folder = arguments.folder, .read_seconds = read_seconds};
  if (!arguments.folder.empty()) {
    const InterruptGuard guard;
    stopwatch.lap();
    const EntryComments comments = arguments.no_guids ? EntryComments::kNone : EntryComments::kGuids;
    summary.written =
        publish(fabric, result.verified, arguments.folder, {comments, arguments.allow_unsafe, request.control});
    summary.write_seconds = stopwatch.lap();
  }
  print_route_summary(summary, arguments.json);
  return result.verified.verdict() == Verdict::kSafe ? ExitCode::kFine : ExitCode::kNo;
}

void declare(Command& program) {
  Command command = program.subcommand("route", "Compute forwarding tables, prove them safe, and write them for OpenSM",
                                       "ibweave route fabric.topo -o routes");
  auto& arguments = command.make<Arguments>();
  arguments.fabric.declare(command);
  command.option("-o,--output", arguments.folder, "DIR", "Write the tables here; without it, only report");
  command.choice("-R,--routing_engine", arguments.engine, {"auto"}, "The engine");
  arguments.steering.declare(command);
  command.flag("--no-guids", arguments.no_guids, "Leave the comment off each entry, for a much smaller file");
  command.flag("--allow-unsafe", arguments.allow_unsafe, "Write the tables even if they are unsafe");
  command.json_flag(arguments.json);
  command.on_run([&arguments] { return run(arguments); });
}

const Registration registration("route", declare);

}  // namespace
}  // namespace ibweave::cli
