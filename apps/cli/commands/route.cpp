#include "pipeline/route.h"

#include <algorithm>

#include <fmt/core.h>

#include "cli/command.h"
#include "cli/console.h"
#include "cli/route_summary.h"
#include "cli/routing_arguments.h"
#include "cli/tables_argument.h"
#include "cli/with_warnings.h"
#include "pipeline/group_file.h"
#include "pipeline/publish.h"
#include "support/stopwatch.h"

namespace ibweave::cli {
namespace {

struct RouteArguments {
  RoutingArguments routing;
  std::string folder;
  std::string groups;
  std::string previous;
  bool no_guids = false;
  bool allow_unsafe = false;
  bool top_lid_on_switch = false;
  bool json = false;
};

std::vector<engines::MulticastGroup> load_groups(const Fabric& fabric, const std::string& path) {
  if (path.empty()) return {};
  if (path == "all") return {pipeline::group_of_all_hosts(fabric)};
  formats::LineScanner scanner(path);
  return with_warnings([&](Warnings& warnings) { return pipeline::read_multicast_groups(fabric, scanner, warnings); });
}

void warn_of_forgetful(const std::vector<pipeline::Engine>& engines) {
  for (const pipeline::Engine& engine : engines) {
    if (engine.classic != engines::ClassicEngine::kFtree && engine.classic != engines::ClassicEngine::kLash) continue;
    warn(fmt::format("as in OpenSM, {} keeps no old entries: --from only counts those that change", engine.name));
  }
}

ExitCode run_route(RouteArguments& arguments) {
  Stopwatch stopwatch;
  const std::vector<pipeline::Engine> engines = arguments.routing.settle(!arguments.previous.empty());
  if (!arguments.previous.empty()) warn_of_forgetful(engines);
  const Fabric fabric = arguments.routing.load_fabric(Planes::kHandled);
  pipeline::RouteRequest request = arguments.routing.request_for(fabric, engines);
  request.groups = load_groups(fabric, arguments.groups);
  std::optional<Routing> previous;
  if (!arguments.previous.empty()) request.previous = &previous.emplace(load_routing(fabric, arguments.previous));
  std::vector<std::string> explanation;
  if (arguments.routing.classic.explain) {
    request.classic_options.explain = [&](std::string line) { explanation.push_back(std::move(line)); };
  }
  const double read_seconds = stopwatch.lap();

  const pipeline::RouteResult result = pipeline::route(fabric, request);
  RouteSummary summary{.fabric = fabric,
                       .result = result,
                       .groups = request.groups,
                       .explanation = std::move(explanation),
                       .folder = arguments.folder,
                       .read_seconds = read_seconds};
  if (!result.verified) {
    print_route_refusal(summary, arguments.json);
    return ExitCode::kNo;
  }
  if (!arguments.folder.empty()) {
    stopwatch.lap();
    const formats::EntryComments comments =
        arguments.no_guids ? formats::EntryComments::kNone : formats::EntryComments::kGuids;
    summary.publication =
        pipeline::publish(fabric, *result.verified, arguments.folder,
                          {comments, arguments.allow_unsafe, request.control, arguments.top_lid_on_switch});
    summary.write_seconds = stopwatch.lap();
  }
  if (arguments.top_lid_on_switch && !summary.publication.moved_switch.valid()) {
    warn("--top-lid-on-switch has no effect: it needs -o, tables that `opensm -R file` can load, and a host on top");
  }
  print_route_summary(summary, *result.verified, arguments.json);
  return exit_code_for(result.verified->verdict());
}

void declare_route(Command& program) {
  Command command = program.subcommand("route", "Compute forwarding tables, prove them safe, and write them for OpenSM",
                                       "ibweave route fabric.topo -o routes");
  auto& arguments = command.make<RouteArguments>();
  arguments.routing.fabric.declare_without_lmc(command);
  command.option("-o,--output", arguments.folder, "DIR", "Write the tables here; without it, only report");
  arguments.routing.steering.declare(command);
  command.option("--from", arguments.previous, "TABLES", "Repair these tables: keep the routes that still work");
  command.number("--max-changes", arguments.routing.max_changes, {},
                 "With --from: change only what must, then what helps most, up to so many entries");
  command.option("--mcast", arguments.groups, "GROUPS",
                 "Build multicast trees too: a file with a name and a host list a line, or all");
  command.flag("--no-guids", arguments.no_guids, "Leave the comment off each entry, for a much smaller file");
  command.flag("--allow-unsafe", arguments.allow_unsafe, "Write the tables even if they are unsafe");
  command.flag("--top-lid-on-switch", arguments.top_lid_on_switch,
               "Write a guid2lid that gives a switch the top LID, so that `opensm -R file` can start with hosts off");
  arguments.routing.assume.declare(command);
  command.json_flag(arguments.json);
  arguments.routing.classic.declare(command);
  command.on_run([&arguments] { return run_route(arguments); });
}

const Registration route_registration("route", declare_route);

}  // namespace
}  // namespace ibweave::cli
