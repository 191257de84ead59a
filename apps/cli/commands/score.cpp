#include "analysis/score/score.h"

#include <fmt/core.h>

#include "cli/command.h"
#include "cli/console.h"
#include "cli/host_sets.h"
#include "cli/routing_arguments.h"
#include "cli/score_text.h"
#include "cli/tables_argument.h"
#include "support/text.h"

namespace ibweave::cli {
namespace {

struct ScoreArguments {
  RoutingArguments routing;
  std::vector<std::string> tables;
  std::string order;
  std::size_t top = 5;
  bool json = false;
};

class Scorer {
 public:
  Scorer(const Fabric& fabric, const ScoreArguments& arguments)
      : fabric_(fabric),
        arguments_(arguments),
        order_(hosts_of(fabric, arguments.order)),
        report_{.fabric = fabric,
                .compares_engines = !arguments.routing.classic.engines.empty(),
                .links_listed = arguments.top} {
    if (order_.size() == 1) warn("--order names one host, so the shift, ring and doubling patterns have no flows");
  }

  void add_tables(const std::string& path) {
    const Routing routing = load_routing(fabric_, path);
    ScoredRouting& scored = add(path, routing);
    if (report_.compares_engines)
      scored.safety = safety_of(verify::verify(fabric_, routing, arguments_.routing.assume.verify_options()));
  }

  void add_engines(const std::vector<pipeline::Engine>& engines) {
    pipeline::RouteRequest request = arguments_.routing.request_for(fabric_, engines);
    for (const pipeline::Engine& engine : engines) {
      request.engines = {engine};
      const pipeline::RouteResult result = pipeline::route(fabric_, request);
      report_.refusals.insert(report_.refusals.end(), result.refusals.begin(), result.refusals.end());
      if (!result.verified) continue;
      ScoredRouting& scored = add(result.engine, result.verified->routing());
      scored.safety = safety_of(result.verified->verification());
      scored.route_seconds = result.route_seconds;
    }
  }

  ScoreReport finish() && {
    report_.bound = analysis::busiest_link_bound(fabric_);
    return std::move(report_);
  }

 private:
  static Safety safety_of(const verify::Verification& verification) {
    return {verification.verdict(verify::Traffic::kBetweenHosts), verification.lanes, verification.premises};
  }

  ScoredRouting& add(const std::string& name, const Routing& routing) {
    std::string source = order_.empty() ? "the one that came with the tables" : arguments_.order;
    std::vector<EndpointId> order = order_.empty() ? routing.host_order : order_;
    if (order.empty()) {
      source = "hosts by name";
      order = analysis::hosts_by_name(fabric_);
    }
    analysis::Score score = analysis::score_tables(fabric_, routing.tables, order);
    if (score.lengths.lost_pairs > 0) {
      warn(fmt::format("{}: no route for {}, so its loads are too low; `ibweave check` gives the cause", name,
                       counted(score.lengths.lost_pairs, "host pair")));
    }
    return report_.routings.emplace_back(ScoredRouting{name, source, std::move(score)});
  }

  const Fabric& fabric_;
  const ScoreArguments& arguments_;
  std::vector<EndpointId> order_;
  ScoreReport report_;
};

std::vector<pipeline::Engine> engines_of(ScoreArguments& arguments) {
  RoutingArguments& routing = arguments.routing;
  if (routing.classic.engines == "all") {
    std::vector<std::string> names;
    for (const pipeline::Engine& engine : pipeline::all_engines()) names.emplace_back(engine.name);
    routing.classic.engines = join(names, ",");
  }
  if (!routing.classic.engines.empty()) return routing.settle(false);
  if (arguments.tables.empty()) throw InputError("there is nothing to score", "give TABLES, or --engines all");
  if (routing.steering != AutoArguments() || routing.classic != ClassicArguments()) {
    throw InputError("options such as --lanes, -a and -F steer engines, and none is to run",
                     "add --engines, or leave them out");
  }
  return {};
}

ExitCode run_score(ScoreArguments& arguments) {
  const std::vector<pipeline::Engine> engines = engines_of(arguments);
  const Fabric fabric = engines.empty() ? arguments.routing.fabric.load() : arguments.routing.load_fabric();
  if (fabric.hosts().size() < 2) warn("the fabric has fewer than two hosts, so there is no traffic to score");
  Scorer scorer(fabric, arguments);
  for (const std::string& path : arguments.tables) scorer.add_tables(path);
  if (!engines.empty()) scorer.add_engines(engines);
  const ScoreReport report = std::move(scorer).finish();
  print_scores(report, arguments.json);
  return report.routings.empty() ? ExitCode::kNo : ExitCode::kFine;
}

void declare_score(Command& program) {
  Command command = program.subcommand("score", "Measure how well tables spread traffic, for one routing or several",
                                       "ibweave score fabric.topo /var/log/opensm-lfts.dump routes");
  auto& arguments = command.make<ScoreArguments>();
  arguments.routing.fabric.declare(command);
  command.positional("TABLES", arguments.tables, 0, "Table files or folders, one for each routing");
  command.option("--order", arguments.order, "SET",
                 "Hosts in rank order, as a host list or @FILE, for the shift, ring and doubling patterns");
  command.number("--top", arguments.top, {}, "How many of the busiest links to name");
  arguments.routing.assume.declare(command);
  command.json_flag(arguments.json);
  command.group("Comparing engines");
  command.option("--engines", arguments.routing.classic.engines, "LIST",
                 "Route with each of these engines, or with `all`, and score it");
  arguments.routing.steering.declare(command);
  arguments.routing.classic.declare_options(command);
  command.on_run([&arguments] { return run_score(arguments); });
}

const Registration score_registration("score", declare_score);

}  // namespace
}  // namespace ibweave::cli
