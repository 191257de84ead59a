#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include <fmt/core.h>

#include "cli/command.h"
#include "cli/console.h"
#include "cli/fabric_argument.h"
#include "cli/host_sets.h"
#include "cli/linktest_text.h"
#include "cli/tables_argument.h"
#include "cli/with_warnings.h"
#include "fabric/describe.h"
#include "formats/output/result_folder.h"
#include "linktest/plan_files.h"
#include "linktest/runner.h"
#include "linktest/soak.h"
#include "support/text.h"

namespace ibweave::cli {
namespace {

namespace fs = std::filesystem;

struct PlanArguments {
  FabricArgument fabric;
  TablesArgument tables;
  std::string folder;
  bool locate = false;
  bool base_lids = false;
  std::string hosts;
  std::vector<std::string> excluded;
  std::vector<std::string> links;
  bool json = false;
};

struct LocateArguments {
  FabricArgument fabric;
  TablesArgument tables;
  std::string plan;
  std::string results;
  std::optional<std::size_t> efficiency;
  bool base_lids = false;
  std::string folder;
  bool json = false;
};

/// Empty if there is none.
std::string rendered(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

/// run.sh would take the results of another plan for its own.
void refuse_other_results(const fs::path& folder, const std::string& plan) {
  std::error_code ignored;
  if (!fs::exists(folder / "results.txt", ignored) || rendered(folder / "plan.txt") == plan) return;
  throw InputError({(folder / "results.txt").native()}, "these are the results of another plan",
                   "move them away, or choose another folder");
}

std::string csv_of(const NextHops& routes, const PathSls& sls, std::span<const linktest::PlanRow> rows,
                   Warnings& warnings) {
  std::string csv;
  linktest::write_plan_csv(
      routes, sls, rows, [&](std::string_view piece) { csv += piece; }, warnings);
  return csv;
}

/// Whether the folder's plan.csv holds only what its plan.txt and this fabric give.
bool is_unedited(const NextHops& routes, const PathSls& sls, const fs::path& folder, std::string_view csv) {
  const auto sorted_lines = [](std::string_view text) {
    std::vector<std::string_view> lines = split(text, "\n");
    std::ranges::sort(lines);
    return lines;
  };
  try {
    formats::LineScanner scanner((folder / "plan.txt").native());
    Warnings unheard;
    return sorted_lines(csv) == sorted_lines(csv_of(routes, sls, linktest::read_plan(routes, scanner), unheard));
  } catch (const InputError&) {
    return false;
  }
}

std::string unused_name(const fs::path& folder, const std::string& stem) {
  std::string name = stem;
  std::error_code ignored;
  for (std::size_t i = 2; fs::exists(folder / name, ignored); ++i) name = fmt::format("{}{}", stem, i);
  return name;
}

/// Adds plan.csv without losing what an operator has filled in. Returns what they must be told, if anything.
std::string add_csv(formats::ResultFolder& files, const NextHops& routes, const PathSls& sls,
                    const linktest::LinkPlan& plan, const fs::path& folder, bool same_plan) {
  const auto add = [&](const std::string& name, const std::string& text) {
    files.add(name, [&](const formats::TextSink& out) { out(text); });
  };
  const std::string csv = with_warnings([&](Warnings& warnings) { return csv_of(routes, sls, plan.rows, warnings); });
  const std::string old = rendered(folder / "plan.csv");
  const bool differs = !old.empty() && old != csv;
  if (differs && same_plan) {
    add("plan.csv.new", csv);
    return "kept plan.csv, which differs from what this fabric and these options give; to use that instead, rename "
           "plan.csv.new to plan.csv";
  }
  add("plan.csv", csv);
  if (!differs || is_unedited(routes, sls, folder, old)) return {};
  const std::string name = unused_name(folder, "plan.csv.old");
  add(name, old);
  return fmt::format("the plan has changed; the plan.csv of the last one may have been edited, and is now {}", name);
}

/// Returns the names of the files.
std::vector<std::string> write_files(const NextHops& routes, const PathSls& sls, const linktest::LinkPlan& plan,
                                     const fs::path& folder) {
  std::string text;
  linktest::write_plan(routes.fabric(), plan.rows, [&](std::string_view piece) { text += piece; });
  refuse_other_results(folder, text);
  formats::ResultFolder files(folder);
  files.add("plan.txt", [&](const formats::TextSink& out) { out(text); });
  const std::string notice = add_csv(files, routes, sls, plan, folder, rendered(folder / "plan.txt") == text);
  files.add("run.sh", [](const formats::TextSink& out) { out(linktest::runner_script()); });
  files.commit();
  if (!notice.empty()) warn(notice);
  std::error_code error;
  fs::permissions(folder / "run.sh", fs::perms::owner_exec | fs::perms::group_exec, fs::perm_options::add, error);
  if (error) warn("cannot make run.sh executable; start it with sh");
  return files.names();
}

linktest::PlanOptions plan_options_of(const Fabric& fabric, const PlanArguments& arguments) {
  linktest::PlanOptions options{.hosts = hosts_of(fabric, arguments.hosts), .locate = arguments.locate};
  if (arguments.base_lids) options.lids = linktest::LidChoice::kBase;
  if (arguments.hosts.empty()) options.hosts.assign(fabric.hosts().begin(), fabric.hosts().end());
  for (const std::string& set : arguments.excluded) {
    std::vector<EndpointId> excluded = hosts_of(fabric, set);
    std::ranges::sort(excluded);
    std::erase_if(options.hosts, [&](EndpointId id) { return std::ranges::binary_search(excluded, id); });
  }
  if (options.hosts.size() < 2) {
    throw InputError(fmt::format("{} would take part", counted(options.hosts.size(), "host")), "a flow needs two");
  }
  if (arguments.links.empty()) return options;
  const Equipment equipment = equipment_of(NameIndex(fabric), arguments.links);
  options.cables = equipment.cables;
  for (const NodeId node : equipment.nodes) {
    for (const PortId port : fabric.ports(node)) {
      if (fabric.port(port).peer.valid()) options.cables.push_back(port);
    }
  }
  if (options.cables.empty()) throw InputError("--links names no cable", "give one of its ends as NODE:PORT");
  return options;
}

ExitCode run_plan(const PlanArguments& arguments) {
  const Fabric fabric = arguments.fabric.load();
  const linktest::PlanOptions options = plan_options_of(fabric, arguments);
  const Routing routing = arguments.tables.load(fabric);
  const NextHops routes(fabric, routing.tables);
  const linktest::LinkPlan plan = linktest::plan_link_test(routes, options);
  if (plan.broken_routes > 0) {
    warn(
        fmt::format("left out {}, such as that from {} to {}, and the flows that would be acknowledged over them; "
                    "`ibweave check` gives the cause",
                    counted(plan.broken_routes, "broken route"), name_of(fabric, plan.broken_example.from),
                    name_of(fabric, fabric.owner(plan.broken_example.to))));
  }
  PlanSummary summary{fabric, plan, arguments.locate};
  if (!plan.rows.empty()) {
    summary.files = write_files(routes, routing.path_sls, plan, arguments.folder);
    summary.folder = arguments.folder;
  }
  print_plan_summary(summary, arguments.json);
  return plan.rows.empty() ? ExitCode::kNo : ExitCode::kFine;
}

/// Among the hosts of the first plan if they suffice, since the others may be busy. It takes in every suspect, so that
/// its results stand on their own.
linktest::LinkPlan plan_follow_up(const NextHops& routes, const std::vector<linktest::PlanRow>& first,
                                  const linktest::Diagnosis& diagnosis, linktest::LidChoice lids) {
  if (std::ranges::all_of(diagnosis.suspects, [](const linktest::Suspect& suspect) { return suspect.group_size == 1; }))
    return {};
  std::set<EndpointId> hosts;
  for (const linktest::PlanRow& row : first) hosts.insert({row.flow.from, routes.fabric().owner(row.flow.to)});
  linktest::PlanOptions options{.hosts = {hosts.begin(), hosts.end()}, .locate = true, .lids = lids};
  for (const linktest::Suspect& suspect : diagnosis.suspects) options.cables.push_back(suspect.there.link);
  linktest::LinkPlan plan = linktest::plan_link_test(routes, options);
  if (plan.alike.empty() || hosts.size() == routes.fabric().hosts().size()) return plan;
  options.hosts.assign(routes.fabric().hosts().begin(), routes.fabric().hosts().end());
  linktest::LinkPlan wider = linktest::plan_link_test(routes, options);
  if (wider.alike == plan.alike) return plan;
  warn("the retest needs hosts that the first plan did not use; make sure that they are idle");
  return wider;
}

ExitCode run_locate(const LocateArguments& arguments) {
  const Fabric fabric = arguments.fabric.load();
  const Routing routing = arguments.tables.load(fabric);
  const NextHops routes(fabric, routing.tables);
  formats::LineScanner plan_file(arguments.plan);
  const std::vector<linktest::PlanRow> plan = linktest::read_plan(routes, plan_file);
  formats::LineScanner results_file(arguments.results);
  const std::vector<linktest::Measurement> measurements =
      with_warnings([&](Warnings& warnings) { return linktest::read_results(fabric, plan, results_file, warnings); });

  std::optional<double> efficiency;
  if (arguments.efficiency) efficiency = static_cast<double>(*arguments.efficiency) / 100;
  if (efficiency && linktest::line_rate(fabric, linktest::links_of(routes, plan.front().flow)) == 0) {
    throw InputError("--efficiency is a share of line rate, and the fabric gives no rates", "leave it out");
  }
  const linktest::Diagnosis diagnosis = linktest::locate_in_rounds(routes, measurements, efficiency);
  if (diagnosis.efficiency > 1.2) warn("the rates are above line rate; are they in Gb/s, and for one direction?");
  const bool base_only = arguments.base_lids ||
                         std::ranges::count(measurements, linktest::Gap::kOtherLid, &linktest::Measurement::gap) > 0;
  LocateSummary summary{
      fabric, measurements, diagnosis, linktest::coverage_of(measurements),
      plan_follow_up(routes, plan, diagnosis, base_only ? linktest::LidChoice::kBase : linktest::LidChoice::kAny)};
  if (!arguments.folder.empty() && !summary.follow_up.rows.empty()) {
    summary.files = write_files(routes, routing.path_sls, summary.follow_up, arguments.folder);
    summary.folder = arguments.folder;
  }
  print_locate_summary(summary, arguments.json);
  if (!diagnosis.suspects.empty() || diagnosis.slow_throughout) return ExitCode::kNo;
  const bool proven = diagnosis.unmeasured.empty() && diagnosis.unexplained.empty() && !summary.coverage.leaves_doubt();
  return proven ? ExitCode::kFine : ExitCode::kUnproven;
}

void declare_plan(Command& linktest) {
  Command command =
      linktest.subcommand("plan", "Plan stages of flows that load every cable, and write a script that runs them",
                          "ibweave linktest plan fabric.topo /var/log/opensm-lfts.dump -o test --locate");
  auto& arguments = command.make<PlanArguments>();
  arguments.fabric.declare(command);
  arguments.tables.declare(command);
  command.option("-o,--output", arguments.folder, "DIR", "Write plan.txt, plan.csv and run.sh here");
  command.require("--output");
  command.flag("--locate", arguments.locate, "Add the stages that let `linktest locate` name one cable");
  command.flag("--base-lids", arguments.base_lids, "Send only to each port's first LID, if perftest fails at others");
  command.option("--hosts", arguments.hosts, "SET", "Use only these hosts: a Slurm host list or @FILE");
  command.option("--exclude", arguments.excluded, "SET", "Do not use these hosts");
  command.option("--links", arguments.links, "SET", "Test only these cables (NODE:PORT), or those of these nodes");
  command.json_flag(arguments.json);
  command.on_run([&arguments] { return run_plan(arguments); });
}

void declare_locate(Command& linktest) {
  Command command = linktest.subcommand(
      "locate", "Name the cables that explain the slow flows of a test",
      "ibweave linktest locate fabric.topo /var/log/opensm-lfts.dump test/plan.txt test/results.txt");
  auto& arguments = command.make<LocateArguments>();
  arguments.fabric.declare(command);
  arguments.tables.declare(command);
  command.positional("PLAN", arguments.plan, "The plan.txt that was run");
  command.positional("RESULTS", arguments.results, "The plan's rows with a fourth column, Gb/s");
  command.number("--efficiency", arguments.efficiency, {1, 100},
                 "The percentage of line rate that a healthy flow gets (default: taken from the results)");
  command.option("-o,--output", arguments.folder, "DIR",
                 "If suspects cannot be told apart, write here a plan that can");
  command.flag("--base-lids", arguments.base_lids, "Have that plan send only to each port's first LID");
  command.json_flag(arguments.json);
  command.on_run([&arguments] { return run_locate(arguments); });
}

void declare_linktest(Command& program) {
  Command linktest = program.subcommand("linktest", "Load every cable in few rounds, then name the bad one",
                                        "ibweave linktest plan fabric.topo routes -o test --locate && test/run.sh");
  declare_plan(linktest);
  declare_locate(linktest);
}

const Registration linktest_registration("linktest", declare_linktest);

}  // namespace
}  // namespace ibweave::cli
