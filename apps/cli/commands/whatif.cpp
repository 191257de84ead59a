#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "analysis/score/patterns.h"
#include "cli/command.h"
#include "cli/count_or_share.h"
#include "cli/host_sets.h"
#include "cli/routing_arguments.h"
#include "cli/tables_argument.h"
#include "cli/transition_text.h"
#include "cli/whatif_report.h"

namespace ibweave::cli {
namespace {

struct WhatifArguments {
  RoutingArguments routing;
  std::vector<std::string> tables;
  std::string from;
  std::vector<std::string> remove;
  std::string each;
  std::optional<std::size_t> top;
  bool random = false;
  std::string up_to;
  std::optional<std::size_t> trials;
  std::optional<std::size_t> seed;
  std::string shard;
  std::vector<std::string> merge;
  bool json = false;

  [[nodiscard]] bool sweeps() const { return random || !each.empty(); }
};

void check_whatif_arguments(const WhatifArguments& arguments) {
  const auto refuse_if = [](bool wrong, std::string_view cause) {
    if (wrong) throw InputError(cause, "see `ibweave whatif --help`");
  };
  refuse_if(int{!arguments.remove.empty()} + int{arguments.sweeps()} + int{!arguments.merge.empty()} != 1,
            "give one of --remove, --each, --random and --merge");
  refuse_if(arguments.merge.empty() && arguments.routing.fabric.path().empty(), "FABRIC is required");
  refuse_if(!arguments.merge.empty() && !arguments.routing.fabric.path().empty(), "--merge takes no FABRIC");
  refuse_if(arguments.tables.size() > 1, "give one set of TABLES at most");
  refuse_if(!arguments.random && (!arguments.up_to.empty() || arguments.trials || arguments.seed),
            "--up-to, --trials and --seed are for --random");
  refuse_if(arguments.top && (arguments.random || !arguments.remove.empty()), "--top is for --each");
  refuse_if(!arguments.shard.empty() && !arguments.sweeps(), "--shard is for --each and --random");
}

/// N/N and 0/N are the same shard, so that an array may count from 0 or from 1.
analysis::Shard parse_shard(std::string_view text) {
  if (text.empty()) return {};
  const std::size_t slash = std::min(text.find('/'), text.size() - 1);
  const std::optional number = parse_unsigned(text.substr(0, slash));
  const std::size_t count = parse_unsigned(text.substr(slash + 1)).value_or(0);
  if (!number || count == 0 || count > UINT32_MAX || *number > count)
    throw InputError(fmt::format("--shard: {} is not one of N shards", excerpt(text)), "write it like 3/16");
  return {(*number + count - 1) % count, count};
}

std::vector<std::string> remarks_on(const pipeline::RouteResult& result) {
  std::vector<std::string> remarks;
  for (const pipeline::EngineRefusal& refusal : result.refusals)
    remarks.push_back(fmt::format("{} refuses: {}", refusal.engine, refusal.reason));
  for (const Note& note : result.notes) {
    if (!note.is_routine) remarks.push_back(note.text);
  }
  return remarks;
}

/// The tables before any failure; none if the engines refuse. auto first mends given ones, or else every failure would
/// be charged with the same repairs.
std::optional<Routing> starting_point(const Fabric& fabric, const std::optional<Routing>& given,
                                      pipeline::RouteRequest request, std::vector<std::string>& notes) {
  if (given) {
    if (request.engines.front().classic) return given;
    request.previous = &*given;
    request.repair.max_changes = 0;
    request.with_transition = false;
  }
  const pipeline::RouteResult result = pipeline::route(fabric, request);
  if (!given) {
    notes = remarks_on(result);
  } else if (result.verified && result.verified->routing().tables != given->tables) {
    notes.push_back(fmt::format(
        "The given tables were first made safe for all LIDs, which moved {} of their entries for hosts. All figures "
        "start from the result.",
        with_commas(result.changed.value_or(0))));
  }
  return result.verified ? std::optional(result.verified->routing()) : std::nullopt;
}

void add_removal(const analysis::FailureStudy& study, const Routing& installed, const Equipment& failed, Json& report) {
  const analysis::Aftermath aftermath = study.examine(failed);
  Json after = impact_json(aftermath.impact);
  after["notes"] = remarks_on(aftermath.result);
  if (const std::optional transition = study.transition(installed, aftermath); transition && aftermath.remains) {
    after["transition"] = transition_json(*aftermath.remains, *transition);
    after["transition"]["text"] = transition_text(*aftermath.remains, *transition);
  }
  report["after"] = after;
  report["lost_hosts"] = Json::array();
  for (const EndpointId host : analysis::hosts_by_name(study.fabric())) {
    if (std::ranges::binary_search(aftermath.lost_hosts, host))
      report["lost_hosts"].push_back(marked_ends_json(study.fabric(), study.fabric().endpoint(host).port).front());
  }
}

std::vector<Equipment> failures_to_try(const Fabric& fabric, const WhatifArguments& arguments) {
  constexpr std::size_t kTrials = 5;
  if (!arguments.sweeps()) return {equipment_of(NameIndex(fabric), arguments.remove)};
  const analysis::PartKind kind = arguments.each == "switch" ? analysis::PartKind::kSwitch : analysis::PartKind::kCable;
  std::vector<Equipment> singles = analysis::single_failures(fabric, kind);
  if (!arguments.random) return singles;
  const auto [count, percent] = parse_count_or_share("--up-to", arguments.up_to.empty() ? "10%" : arguments.up_to);
  const double share = std::ceil(percent / 100 * static_cast<double>(singles.size()));
  return analysis::random_failures(
      fabric, kind,
      {count + static_cast<std::size_t>(share), arguments.trials.value_or(kTrials), arguments.seed.value_or(1)});
}

void add_sweep(const analysis::FailureStudy& study, const std::vector<Equipment>& failures,
               const WhatifArguments& arguments, Json& report) {
  const analysis::Shard shard = parse_shard(arguments.shard);
  Json sweep = {{"mode", arguments.random ? "random" : "each"},
                {"failures", failures.size()},
                {"id", fmt::format("{}-{:016x}", report.at("engine").get<std::string>(),
                                   analysis::fingerprint(study, failures))}};
  if (!arguments.shard.empty()) sweep.update({{"shard", shard.index + 1}, {"shards", shard.count}});
  report["sweep"] = sweep;
  report["failures"] = Json::array();
  for (const auto& [index, impact] : analysis::sweep_failures(study, failures, shard, console_control())) {
    const Equipment& failed = failures[index];
    Json row = {{"index", index}};
    row.update(arguments.random ? Json{{"count", failed.nodes.size() + failed.cables.size()}}
                                : part_json(study.fabric(), failed));
    row.update(impact_json(impact));
    report["failures"].push_back(std::move(row));
  }
}

/// Unsafe tables at the start have been mended, and a note says so. What their files leave open stays open.
verify::Verdict worst_verdict(const Json& report) {
  const Json outcomes = report.contains("after") ? Json::array({report.at("after")}) : report.at("failures");
  bool is_open = report.at("before").at("verdict") == "unproven";
  for (const Json& outcome : outcomes) {
    if (outcome.at("verdict") != "safe" && outcome.at("verdict") != "unproven") return verify::Verdict::kUnsafe;
    is_open = is_open || outcome.at("verdict") == "unproven";
  }
  return is_open ? verify::Verdict::kUnproven : verify::Verdict::kSafe;
}

ExitCode show(Json& report, const WhatifArguments& arguments) {
  constexpr std::size_t kRowsOfText = 10;
  const verify::Verdict verdict = worst_verdict(report);
  const bool is_for_merging = arguments.json && !arguments.shard.empty();
  if (report.contains("sweep") && !is_for_merging)
    conclude_sweep(report, arguments.json ? arguments.top : arguments.top.value_or(kRowsOfText));
  arguments.json ? print_json(report) : print_whatif(report);
  // A failed task would keep a scheduler from starting the merge, which gives the answer.
  return is_for_merging ? ExitCode::kFine : exit_code_for(verdict);
}

ExitCode run_merge(const WhatifArguments& arguments) {
  try {
    Json report = merge_shards(arguments.merge);
    return show(report, arguments);
  } catch (const Json::exception&) {
    throw InputError("the shards' reports have been altered", "run the shards again");
  }
}

ExitCode run_whatif(WhatifArguments& arguments) {
  if (!arguments.from.empty()) arguments.tables.push_back(arguments.from);
  check_whatif_arguments(arguments);
  if (!arguments.merge.empty()) return run_merge(arguments);
  parse_shard(arguments.shard);
  const std::vector<pipeline::Engine> engines = arguments.routing.settle(true);
  const Fabric fabric = arguments.routing.load_fabric();
  const pipeline::RouteRequest request = arguments.routing.request_for(fabric, engines);
  const std::vector<Equipment> failures = failures_to_try(fabric, arguments);

  std::vector<std::string> names;
  names.reserve(engines.size());
  for (const pipeline::Engine& engine : engines) names.emplace_back(engine.name);
  std::vector<std::string> notes;
  std::optional<Routing> given;
  std::optional<verify::Verification> found;
  if (!arguments.tables.empty()) {
    found = verify::verify(fabric, given.emplace(load_routing(fabric, arguments.tables.front())),
                           arguments.routing.assume.verify_options());
  }
  const std::optional<Routing> before = starting_point(fabric, given, request, notes);
  Json report = {{"engine", join(names, ",")}, {"notes", notes}, {"before", impact_json({})}};
  if (!before) {
    arguments.json ? print_json(report) : print_field("Refused", join(notes, " "));
    return ExitCode::kNo;
  }
  const analysis::FailureStudy study(fabric, *before, request);
  if (!found) found = verify::verify(fabric, *before, arguments.routing.assume.verify_options());
  report["before"] = impact_json(study.baseline(found->verdict(verify::Traffic::kBetweenHosts)));
  report["before"].update(premises_json(found->premises, verify::Traffic::kBetweenHosts));
  arguments.sweeps() ? add_sweep(study, failures, arguments, report)
                     : add_removal(study, given ? *given : *before, failures.front(), report);
  return show(report, arguments);
}

void declare_whatif(Command& program) {
  Command command = program.subcommand("whatif", "Find out what a failure would cost, or which would cost most",
                                       "ibweave whatif fabric.topo routes --each cable --top 5");
  auto& arguments = command.make<WhatifArguments>();
  arguments.routing.fabric.declare_without_lmc(command);
  command.waive("FABRIC");
  command.positional("TABLES", arguments.tables, 0, "The tables before the failure; by default, fresh ones");
  command.option("--from", arguments.from, "TABLES", "The same, as `route` spells it");
  command.list("--remove", arguments.remove, "NODE|CABLE", "These nodes and cables (NODE:PORT) fail together");
  command.choice("--each", arguments.each, {"cable", "switch"}, "Try every cable between switches, or every switch");
  command.number("--top", arguments.top, {.least = 1}, "List the N worst (default: 10, and all in JSON)");
  command.flag("--random", arguments.random, "Plot quality as more cables fail; switches with --each switch");
  command.option("--up-to", arguments.up_to, "N|P%", "The most that fail together (default 10%)");
  command.number("--trials", arguments.trials, {1, 1000}, "Random orders of failure (default 5)");
  command.number("--seed", arguments.seed, {}, "Their seed (default 1)");
  command.option("--shard", arguments.shard, "I/N", "Do the Ith of N parts of the sweep; keep its --json output");
  command.list("--merge", arguments.merge, "FILE", "Report the sweep that these shards make up; takes no FABRIC");
  arguments.routing.assume.declare(command);
  command.json_flag(arguments.json);
  command.group("Routing");
  arguments.routing.steering.declare(command);
  command.number("--max-changes", arguments.routing.max_changes, {}, "Repair as `route --max-changes` does");
  arguments.routing.classic.declare(command);
  command.on_run([&arguments] { return run_whatif(arguments); });
}

const Registration whatif_registration("whatif", declare_whatif);

}  // namespace
}  // namespace ibweave::cli
