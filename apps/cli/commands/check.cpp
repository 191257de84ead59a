#include <set>

#include "cli/check_summary.h"
#include "cli/console.h"
#include "cli/fabric_argument.h"
#include "cli/host_sets.h"
#include "cli/premise_text.h"
#include "cli/tables_argument.h"
#include "fabric/describe.h"
#include "fabric/host_list.h"
#include "support/stopwatch.h"
#include "support/text.h"
#include "verify/sl_symmetry.h"

namespace ibweave::cli {
namespace {

struct CheckArguments {
  FabricArgument fabric;
  TablesArgument tables;
  AssumeArgument assume;
  std::string expected;
  bool all = false;
  bool json = false;
};

/// A name counts as present if any cabled port answers to it, so ambiguity does no harm here.
std::vector<std::string> missing_names(const Fabric& fabric, const std::string& set) {
  std::set<std::string_view> present;
  for (const EndpointId id : fabric.endpoints()) {
    const Node& node = fabric.node(fabric.endpoint(id).node);
    present.insert({trim(node.description), host_name(node)});
  }
  const NameIndex index(fabric);
  std::vector<std::string> missing;
  std::set<std::string> seen;
  const auto visit = [&](std::string_view list, const Location& where) {
    if (present.contains(trim(list))) return;
    if (host_list_size(list) == 0) {
      throw InputError(where, "--expect names no host", "give a host list such as node[001-016]");
    }
    for (const std::string& name : index.names_in(list, where)) {
      if (present.contains(name) || !seen.insert(name).second) continue;
      try {
        static_cast<void>(index.endpoints(name, where));
      } catch (const InputError&) {
        missing.push_back(name);
      }
    }
  };
  for_each_list(set, visit);
  return missing;
}

void compare_with_expected(const std::string& expected, CheckSummary& summary) {
  if (const std::optional count = parse_unsigned(expected)) {
    summary.hosts_short = *count - std::min<std::size_t>(*count, summary.fabric.hosts().size());
  } else if (!expected.empty()) {
    summary.missing_hosts = missing_names(summary.fabric, expected);
    summary.hosts_short = summary.missing_hosts.size();
  }
}

ExitCode run_check(const CheckArguments& arguments) {
  Stopwatch stopwatch;
  verify::VerifyOptions options = arguments.assume.verify_options();
  const Fabric fabric = arguments.fabric.load(Planes::kHandled);
  const formats::LoadedRouting loaded = arguments.tables.load_with_gaps(fabric);
  CheckSummary summary{fabric, loaded, arguments.all ? verify::Traffic::kAll : verify::Traffic::kBetweenHosts};
  compare_with_expected(arguments.expected, summary);
  summary.read_seconds = stopwatch.lap();

  const Routing& routing = loaded.routing;
  summary.verification = verify::verify(fabric, routing, options);
  options.ignore_path_sls = true;
  if (!routing.path_sls.all_zero()) {
    summary.path_sls = {verify::verify(fabric, routing, options),
                        verify::count_asymmetric_pairs(fabric, routing.path_sls)};
  }
  summary.verify_seconds = stopwatch.lap();
  print_check_summary(summary, arguments.json);
  return exit_code_for(summary.verdict());
}

void declare_check(Command& program) {
  Command command =
      program.subcommand("check", "Prove any subnet manager's tables safe, or show why they are not",
                         "ibnetdiscover > fabric.topo && dump_fts > tables && ibweave check fabric.topo tables");
  auto& arguments = command.make<CheckArguments>();
  arguments.fabric.declare(command);
  arguments.tables.declare(command);
  command.flag("--all", arguments.all, "Judge the traffic to and from switches too, instead of warning about it");
  command.option("--expect", arguments.expected, "HOSTS",
                 "Fail if one of these is missing: a host list, @FILE, or a number of host ports");
  arguments.assume.declare(command);
  command.json_flag(arguments.json);
  command.on_run([&arguments] { return run_check(arguments); });
}

const Registration check_registration("check", declare_check);

}  // namespace
}  // namespace ibweave::cli
