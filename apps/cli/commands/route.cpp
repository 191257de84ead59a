#include "pipeline/route.h"

#include <algorithm>

#include <fmt/core.h>

#include "cli/auto_options.h"
#include "cli/classic_options.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/fabric_argument.h"
#include "cli/route_summary.h"
#include "cli/tables_argument.h"
#include "cli/with_warnings.h"
#include "pipeline/group_file.h"
#include "pipeline/publish.h"
#include "pipeline/with_lmc.h"
#include "support/stopwatch.h"

namespace ibweave::cli {
namespace {

struct RouteArguments {
  FabricArgument fabric;
  std::string folder;
  std::string groups;
  std::string previous;
  std::optional<std::size_t> max_changes;
  AutoArguments steering;
  ClassicArguments classic;
  bool no_guids = false;
  bool allow_unsafe = false;
  bool json = false;
};

Fabric load_with_lmc(const RouteArguments& arguments) {
  Fabric fabric = arguments.fabric.load();
  if (!arguments.classic.lmc) return fabric;
  return with_warnings([&](Warnings& warnings) { return with_lmc(fabric, *arguments.classic.lmc, warnings); });
}

std::vector<MulticastGroup> load_groups(const Fabric& fabric, const std::string& path) {
  if (path.empty()) return {};
  if (path == "all") return {group_of_all_hosts(fabric)};
  LineScanner scanner(path);
  return with_warnings([&](Warnings& warnings) { return read_multicast_groups(fabric, scanner, warnings); });
}

RouteRequest make_request(const Fabric& fabric, const std::vector<Engine>& engines, const RouteArguments& arguments) {
  RouteRequest request{
      .control = console_control(), .engines = engines, .groups = load_groups(fabric, arguments.groups)};
  if (std::ranges::count(engines, Engine()) > 0) request.auto_options = arguments.steering.resolve(fabric);
  if (engines != std::vector{Engine()}) request.classic_options = arguments.classic.resolve(fabric, arguments.steering);
  return request;
}

void check_repair_arguments(const std::vector<Engine>& engines, const RouteArguments& arguments) {
  if (arguments.max_changes && (arguments.previous.empty() || std::ranges::count(engines, Engine()) == 0)) {
    throw InputError("--max-changes limits a repair by auto", "give the old tables with --from, and leave out -R");
  }
  if (arguments.previous.empty()) return;
  for (const Engine& engine : engines) {
    if (engine.classic != ClassicEngine::kFtree && engine.classic != ClassicEngine::kLash) continue;
    warn(fmt::format("as in OpenSM, {} keeps no old entries: --from only counts those that change", engine.name));
  }
}

ExitCode run_route(RouteArguments& arguments) {
  Stopwatch stopwatch;
  const std::vector<Engine> engines = arguments.classic.settle(arguments.steering);
  check_repair_arguments(engines, arguments);
  const Fabric fabric = load_with_lmc(arguments);
  RouteRequest request = make_request(fabric, engines, arguments);
  std::optional<Routing> previous;
  if (!arguments.previous.empty()) request.previous = &previous.emplace(load_routing(fabric, arguments.previous));
  request.repair = {.max_changes = arguments.max_changes, .lane_limit = arguments.steering.lanes};
  std::vector<std::string> explanation;
  if (arguments.classic.explain) {
    request.classic_options.explain = [&](std::string line) { explanation.push_back(std::move(line)); };
  }
  const double read_seconds = stopwatch.lap();

  const RouteResult result = route(fabric, request);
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
    const InterruptGuard guard;
    stopwatch.lap();
    const EntryComments comments = arguments.no_guids ? EntryComments::kNone : EntryComments::kGuids;
    summary.written =
        publish(fabric, *result.verified, arguments.folder, {comments, arguments.allow_unsafe, request.control});
    summary.write_seconds = stopwatch.lap();
  }
  print_route_summary(summary, *result.verified, arguments.json);
  return result.verified->verdict() == Verdict::kSafe ? ExitCode::kFine : ExitCode::kNo;
}

void declare_route(Command& program) {
  Command command = program.subcommand("route", "Compute forwarding tables, prove them safe, and write them for OpenSM",
                                       "ibweave route fabric.topo -o routes");
  auto& arguments = command.make<RouteArguments>();
  arguments.fabric.declare_without_lmc(command);
  command.option("-o,--output", arguments.folder, "DIR", "Write the tables here; without it, only report");
  arguments.steering.declare(command);
  command.option("--from", arguments.previous, "TABLES", "Repair these tables: keep the routes that still work");
  command.number("--max-changes", arguments.max_changes, {},
                 "With --from: change only what must, then what helps most, up to so many entries");
  command.option("--mcast", arguments.groups, "GROUPS",
                 "Build multicast trees too: a file with a name and a host list a line, or all");
  command.flag("--no-guids", arguments.no_guids, "Leave the comment off each entry, for a much smaller file");
  command.flag("--allow-unsafe", arguments.allow_unsafe, "Write the tables even if they are unsafe");
  command.json_flag(arguments.json);
  arguments.classic.declare(command);
  command.on_run([&arguments] { return run_route(arguments); });
}

const Registration route_registration("route", declare_route);

}  // namespace
}  // namespace ibweave::cli
